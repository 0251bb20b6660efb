package io.flusslite.server.cli;

import static io.flusslite.server.cli.Streams.Name.ERR;
import static io.flusslite.server.cli.Streams.Name.IN;
import static io.flusslite.server.cli.Streams.Name.OUT;
import static io.flusslite.server.node.TestNode.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.Admin;
import io.flusslite.client.TableWriter;
import io.flusslite.common.admin.Database;
import io.flusslite.common.json.Json;
import io.flusslite.common.table.ColumnChange;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.type.DataType;
import io.flusslite.server.QuietPort;
import io.flusslite.server.WordTable;
import io.flusslite.server.node.TestNode;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code table}, {@code get}, {@code tail} and {@code export}, on one server. */
class TableCommandsTest {
    private static final String STEERING = "a\u001b[2J\u009b\u202eb";
    private static final Schema DAILY =
            Schema.builder()
                    .column("id", DataType.INT)
                    .column("day", DataType.INT)
                    .column("word", DataType.STRING)
                    .primaryKey("id", "day")
                    .build();

    @TempDir static Path folder;
    private static TestNode node;

    @BeforeAll
    static void start() {
        node = new TestNode(folder);
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    @Test
    void tablesAreListedAndDescribed() {
        node.client().admin().createDatabase(Database.named("shop"));
        assertThat(run(0, "table", "list", "shop")).startsWith("There are no tables.");
        TableInfo table =
                node.client()
                        .admin()
                        .createTable(
                                new TablePath("shop", "v1.orders"),
                                new TableDefinition(
                                        DAILY,
                                        List.of("day"),
                                        Map.of("bucket.num", "2"),
                                        Optional.of(STEERING),
                                        Map.of()));
        write(table, writer -> IntStream.range(0, 5).forEach(id -> writer.upsert(id, 7, "w")));

        assertThat(run(0, "table", "list", "shop"))
                .isEqualTo(
                        """
                TABLE             PRIMARY KEY  PARTITION KEY  BUCKETS  COLUMNS
                shop.`v1.orders`  id, day      day            2        3""");
        assertThat(json(TableListing.class, "table", "list").tables())
                .contains(TableListing.Item.of(table));
        assertThat(run(0, "table", "describe", "shop.`v1.orders`").replaceFirst("Created .*\n", ""))
                .isEqualTo(
                        """
                Table        shop.`v1.orders`
                Comment      a?[2J??b
                Rows         5
                Primary key  id, day
                Partitions   1, by day
                Buckets      2 in each partition, by id

                COLUMN  TYPE          COMMENT
                id      INT NOT NULL
                day     INT NOT NULL
                word    STRING

                OPTION      VALUE
                bucket.num  2

                PARTITION  ROWS
                7          5""");
        TableDescription described =
                json(TableDescription.class, "table", "describe", "shop.`v1.orders`");
        assertThat(described.comment()).contains(STEERING);
        assertThat(described.rows()).contains(5L);

        assertThat(run(1, "table", "list", "shpo")).contains("did you mean shop?").hasLineCount(1);
        assertThat(run(1, "table", "describe", "shop.`v1.ordres`"))
                .contains("did you mean", "v1.orders")
                .hasLineCount(1);
        assertThat(run(1, "table", "describe", "v1orders")).endsWith("such as shop.`v1.orders`.");
    }

    @Test
    void aDropAsksOnATerminalAndOtherwiseNeedsYes() {
        TablePath path = create("doomed", WordTable.PLAIN, 1).path();
        assertThat(type("y\n", List.of("table", "drop", "fluss.doomed"), ERR).status())
                .isEqualTo(2);
        for (String answer : List.of("", "\n", "no\n")) {
            assertThat(type(answer, List.of("table", "drop", "fluss.doomed"), IN, ERR))
                    .isEqualTo(
                            new Commands.Result(
                                    3,
                                    "",
                                    "Drop fluss.doomed and all its rows for good? [y/N] Nothing was dropped.\n"));
        }
        assertThat(node.client().admin().findTable(path)).isPresent();
        assertThat(type("Y\n", List.of("table", "drop", "fluss.doomed"), IN, ERR).out())
                .isEqualTo("Dropped fluss.doomed.\n");

        create("doomed", WordTable.PLAIN, 1);
        assertThat(run(0, "table", "drop", "fluss.doomed", "--yes", "--json"))
                .isEqualTo("{\"database\":\"fluss\",\"table\":\"doomed\"}");
        assertThat(node.client().admin().findTable(path)).isEmpty();
    }

    @Test
    void getFindsARowOrSaysWhyNot() {
        write(
                create("found", DAILY, 2, "day"),
                writer -> writer.upsert(-1, 7, "Zo\u00eb " + STEERING));
        create("keyless", WordTable.PLAIN, 1);

        assertThat(run(0, "get", "fluss.found", "-1", "7"))
                .isEqualTo(
                        "COLUMN  VALUE\nid      -1\nday     7\nword    \"Zo\u00eb a\\u001B[2J\\u009B\\u202Eb\"");
        assertThat(run(0, "get", "fluss.found", "-1", "7", "--json"))
                .isEqualTo(
                        "{\"id\":-1,\"day\":7,\"word\":\"Zo\u00eb a\\u001B[2J\\u009B\\u202Eb\"}");
        assertThat(type("", List.of("get", "fluss.found", "-1", "8", "--json")))
                .isEqualTo(
                        new Commands.Result(3, "", "fluss.found has no row with the key -1, 8.\n"));
        assertThat(run(2, "get", "fluss.found", "1"))
                .contains("is (id, day). Give 2 values, not 1.");
        assertThat(run(2, "get", "fluss.found", "1", "monday"))
                .contains("Key column 'day': 'monday' is no number");
        assertThat(run(1, "get", "fluss.keyless", "1")).contains("is a log table").hasLineCount(1);
    }

    @Test
    void tailShowsTheLatestOfAllBuckets() {
        TableInfo table = create("latest", WordTable.KEYED, 3);
        assertThat(run(0, "tail", "fluss.latest")).isEmpty();
        write(table, writer -> IntStream.range(0, 30).forEach(id -> writer.upsert(id, "old")));
        writeLater(table, writer -> writer.upsert(1, null));
        writeLater(table, writer -> writer.delete(2));

        assertThat(run(0, "tail", "fluss.latest", "-n", "3"))
                .isEqualTo("-U id=1 word=\"old\"\n+U id=1 word=null\n-D id=2 word=\"old\"");
        assertThat(run(0, "tail", "fluss.latest")).hasLineCount(10);
        assertThat(run(0, "tail", "fluss.latest", "-n", "100")).hasLineCount(33);
        assertThat(run(0, "tail", "fluss.latest", "-n", "1", "--json"))
                .matches(
                        "\\{\"kind\":\"-D\",\"bucket\":\\d,\"offset\":\\d+,\"commit_time\":\"\\S+Z\",\"row\":\\{\"id\":2,\"word\":\"old\"}}");
    }

    @Test
    void tailFollowsThroughPartitionsARestartAndASchemaChange(@TempDir Path ownFolder)
            throws Exception {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        FutureTask<Integer> tail;
        TableInfo table;
        String address = "127.0.0.1:" + QuietPort.find();
        try (TestNode first = new TestNode(ownFolder, "bind.listeners=" + address)) {
            table =
                    first.client()
                            .admin()
                            .createTable(
                                    new TablePath("fluss", "t"),
                                    new TableDefinition(
                                            WordTable.PLAIN,
                                            List.of("word"),
                                            Map.of(),
                                            Optional.empty(),
                                            Map.of()));
            append(first, table, 1, "a");
            tail =
                    new FutureTask<>(
                            () ->
                                    Main.run(
                                            Commands.streams(
                                                    InputStream.nullInputStream(), out, err),
                                            "tail",
                                            "-f",
                                            "fluss.t",
                                            "--bootstrap",
                                            address));
            Thread thread = new Thread(tail, "tail");
            thread.setDaemon(true);
            thread.start();
            eventually(() -> assertThat(out.toString(UTF_8)).hasLineCount(1));
            append(first, table, 2, "b");
            eventually(() -> assertThat(out.toString(UTF_8)).hasLineCount(2));
        }
        eventually(() -> assertThat(err.toString(UTF_8)).contains("Waiting for the server."));
        try (TestNode second = new TestNode(ownFolder, "bind.listeners=" + address)) {
            Admin admin = second.client().admin();
            append(second, table, 3, "a");
            eventually(() -> assertThat(out.toString(UTF_8)).hasLineCount(3));
            admin.dropPartition(table, List.of("b"));
            append(
                    second,
                    admin.alterSchema(
                            table,
                            List.of(ColumnChange.add("n", DataType.INT), ColumnChange.drop("id"))),
                    "c",
                    4);
            eventually(() -> assertThat(out.toString(UTF_8)).hasLineCount(4));
            admin.dropTable(table.path());
            assertThat(tail.get(TestNode.PATIENCE.toSeconds(), TimeUnit.SECONDS)).isEqualTo(1);
        }
        assertThat(out.toString(UTF_8).lines())
                .containsExactly(
                        "id=1 word=\"a\"", "id=2 word=\"b\"", "id=3 word=\"a\"", "word=\"c\" n=4");
        assertThat(err.toString(UTF_8))
                .contains("The server is back.")
                .endsWith("fluss-lite: fluss.t has been dropped.\n");
    }

    @Test
    void rowsThatGoBeforeTheyAreReadArePassedOverWithANote() {
        TableInfo table = create("cut", WordTable.PLAIN, 1);
        write(table, writer -> IntStream.range(0, 3).forEach(id -> writer.append(id, "gone")));
        node.client().admin().truncate(table);
        append(node, table, 3, "kept");

        List<String> notes = new ArrayList<>();
        List<Long> offsets = new ArrayList<>();
        try (LogRanges ranges = new LogRanges(node.client(), table, notes::add)) {
            ranges.add(new LogRanges.Range(table.buckets(0).get(0), 0, 4));
            while (!ranges.isDone()) {
                ranges.poll().forEach(entry -> offsets.add(entry.offset()));
            }
        }
        assertThat(offsets).containsExactly(3L);
        assertThat(notes).singleElement().asString().contains("removed 3 rows");
    }

    /** Partitions that lead the key are read in turn, and others side by side. */
    @ParameterizedTest
    @ValueSource(strings = {"id", "day"})
    void anExportIsInKeyOrderOverPagesBucketsAndPartitions(String partitionKey) {
        List<List<Integer>> keys = new ArrayList<>();
        for (int few : List.of(-3, 2, 10)) {
            IntStream.range(-60, 60)
                    .forEach(
                            many ->
                                    keys.add(
                                            partitionKey.equals("id")
                                                    ? List.of(few, many)
                                                    : List.of(many, few)));
        }
        Collections.shuffle(keys, new Random(1));
        String word = "w".repeat(20_000); // A bucket has two pages.
        write(
                create("by " + partitionKey, DAILY, 2, partitionKey),
                writer -> keys.forEach(key -> writer.upsert(key.get(0), key.get(1), word)));
        keys.sort(
                Comparator.<List<Integer>, Integer>comparing(key -> key.get(0))
                        .thenComparing(key -> key.get(1)));

        assertThat(run(0, "export", "fluss.by " + partitionKey).replace(word, "w").lines())
                .containsExactlyElementsOf(
                        Stream.concat(
                                        Stream.of("id,day,word"),
                                        keys.stream()
                                                .map(key -> key.get(0) + "," + key.get(1) + ",w"))
                                .toList());
    }

    @Test
    void aLogIsExportedInEachForm() throws IOException {
        TableInfo table = create("log", WordTable.PLAIN, 2, "id");
        assertThat(run(0, "export", "fluss.log")).isEqualTo("id,word");
        append(node, table, -2, "=A1");
        append(node, table, 1, STEERING);
        String csv = "id,word\n-2,=A1\n1,\"" + STEERING + "\"\n";

        assertThat(type("", List.of("export", "fluss.log")))
                .isEqualTo(new Commands.Result(0, csv, ""));
        assertThat(run(0, "export", "fluss.log", "--spreadsheet-safe")).contains("\n-2,'=A1\n");
        assertThat(run(0, "export", "fluss.log", "--format", "jsonl"))
                .startsWith("{\"id\":-2,\"word\":\"=A1\"}\n{\"id\":1,")
                .isEqualTo(run(0, "export", "fluss.log", "--json"));
        ByteArrayOutputStream zipped = new ByteArrayOutputStream();
        assertThat(into(zipped, "export", "fluss.log", "--gzip").status()).isZero();
        assertThat(new GZIPInputStream(new ByteArrayInputStream(zipped.toByteArray())))
                .hasBinaryContent(csv.getBytes(UTF_8));

        assertThat(type("", List.of("export", "fluss.log"), OUT, ERR))
                .isEqualTo(new Commands.Result(0, "id,word\n-2,=A1\n1,\"a?[2J??b\"\n", ""));
        assertThat(type("", List.of("export", "fluss.log", "--gzip"), OUT).status()).isEqualTo(2);
        Commands.Result watched = type("", List.of("export", "fluss.log"), ERR);
        assertThat(watched.out()).isEqualTo(csv);
        assertThat(watched.err()).contains("Exporting 100%", "2/2 rows").endsWith("\r\u001B[K");
    }

    @Test
    void aFailedWriteFailsButAClosedPipeEndsQuietly() throws IOException {
        append(node, create("unread", WordTable.KEYED, 1), 1, "w");
        OutputStream full =
                new OutputStream() {
                    @Override
                    public void write(int value) throws IOException {
                        throw new IOException("No space left on device");
                    }
                };
        for (String line :
                List.of(
                        "export fluss.unread",
                        "export fluss.unread --gzip",
                        "tail -f fluss.unread",
                        "table list")) {
            assertThat(into(full, line.split(" ")))
                    .isEqualTo(
                            new Commands.Result(
                                    1,
                                    "",
                                    "fluss-lite: Cannot write to standard output (No space left on device), so it is incomplete.\n"));
            Pipe pipe = Pipe.open();
            pipe.source().close();
            try (OutputStream closed = Channels.newOutputStream(pipe.sink())) {
                assertThat(into(closed, line.split(" "))).isEqualTo(new Commands.Result(0, "", ""));
            }
        }
    }

    private static TableInfo create(
            String name, Schema schema, int buckets, String... partitionKey) {
        return node.client()
                .admin()
                .createTable(
                        new TablePath("fluss", name),
                        new TableDefinition(
                                schema,
                                List.of(partitionKey),
                                Map.of("bucket.num", "" + buckets),
                                Optional.empty(),
                                Map.of()));
    }

    private static void write(TableInfo table, Consumer<TableWriter> rows) {
        try (TableWriter writer = node.client().newWriter(table)) {
            rows.accept(writer);
        }
    }

    /** Commit times are in milliseconds, and alone order the rows of different buckets. */
    private static void writeLater(TableInfo table, Consumer<TableWriter> rows) {
        long now = System.currentTimeMillis();
        eventually(() -> assertThat(System.currentTimeMillis()).isGreaterThan(now));
        write(table, rows);
    }

    private static void append(TestNode target, TableInfo table, Object... values) {
        try (TableWriter writer = target.client().newWriter(table)) {
            writer.append(values);
        }
    }

    private static String run(int status, String... line) {
        return Commands.run(status, located(List.of(line)), List.of());
    }

    private static <T> T json(Class<T> type, String... line) {
        return Json.read(
                Commands.run(0, located(List.of(line)), List.of("--json")).getBytes(UTF_8),
                type,
                "output");
    }

    private static Commands.Result type(
            String input, List<String> line, Streams.Name... terminals) {
        return Commands.run(
                new ByteArrayInputStream(input.getBytes(UTF_8)), located(line), terminals);
    }

    private static Commands.Result into(OutputStream out, String... line) {
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        int status =
                Main.run(
                        Commands.streams(InputStream.nullInputStream(), out, err),
                        located(List.of(line)).toArray(String[]::new));
        return new Commands.Result(status, "", err.toString(UTF_8));
    }

    private static List<String> located(List<String> line) {
        return Stream.concat(line.stream(), Stream.of("--bootstrap", node.address())).toList();
    }
}
