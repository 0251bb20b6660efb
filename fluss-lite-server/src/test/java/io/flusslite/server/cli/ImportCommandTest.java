package io.flusslite.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.flusslite.client.RowReader;
import io.flusslite.client.TableWriter;
import io.flusslite.common.json.Json;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.type.DataType;
import io.flusslite.server.cli.Commands.Result;
import io.flusslite.server.export.EveryType;
import io.flusslite.server.ingest.TextValues;
import io.flusslite.server.node.TestNode;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImportCommandTest {
    private static final String AWKWARD = "\"',;|\t\r\n \\#{1.é\0\u00a0\u2028";

    @TempDir static Path folder;
    private static TestNode node;

    @BeforeAll
    static void start() {
        node = new TestNode(folder.resolve("data"));
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    @Test
    void aFileBecomesATableInANewDatabase() throws IOException {
        Path file =
                Files.writeString(
                        folder.resolve("a b.csv"),
                        "Stock\n\nId;Code;Price\n2;007;1,5\n1;NA;\n2;02;2,25\n");
        Result result = run("", "shop.stock", file.toString(), "--create", "--key", "id");
        assertThat(result)
                .isEqualTo(
                        new Result(
                                0,
                                """
                                Created shop.stock, with the primary key Id:
                                  COLUMN  TYPE
                                  Id      BIGINT NOT NULL
                                  Code    STRING
                                  Price   DECIMAL(18, 2)
                                Imported 3 rows into shop.stock.
                                """,
                                """
                                Took line 3 as the header, and passed over what is above it. If that is wrong, name the --header-line.
                                The key of an earlier row comes again in 1 row, first in line 6. The last row of each key is kept.
                                Created the database shop.
                                """));
        assertThat(rows("shop.stock")).containsExactly("[1, NA, null]", "[2, 02, 2.25]");

        assertThat(
                        run("id,price\n2,9\n3,8\n", "shop.stock", "-", "--create", "--key", "ID")
                                .status())
                .isZero();
        assertThat(rows("shop.stock"))
                .containsExactly("[1, NA, null]", "[2, 02, 9.00]", "[3, null, 8.00]");
        assertThat(run("", "shop.stock", "-", "--key", "code").err())
                .contains("shop.stock exists, and has the primary key Id.");
    }

    @Test
    void aBadRowLeavesNothingUnlessItIsSkipped() {
        String file = "id,n\n1,1\n" + ",2\n".repeat(12) + "3,3\n";
        Result refused = run(file, "fresh.t", "-", "--create", "--key", "id");
        assertThat(refused.status()).isEqualTo(Exit.FAILED);
        assertThat(refused.err())
                .startsWith("Line 3, column 'id': There is no value")
                .endsWith(
                        "And 2 more bad rows.\nfluss-lite: Nothing was imported because of 12 bad rows. Correct the file, or add --skip-bad-rows.\n");
        assertThat(node.client().admin().databases())
                .noneMatch(database -> database.name().equals("fresh"));

        Result skipped =
                run(file, "fresh.t", "-", "--create", "--key", "id", "--skip-bad-rows", "--json");
        JsonNode summary = Json.read(skipped.out().getBytes(UTF_8), JsonNode.class, "output");
        assertThat(skipped.out()).hasLineCount(1);
        assertThat(
                        Stream.of(
                                        "/created",
                                        "/imported_rows",
                                        "/bad_rows",
                                        "/first_bad_rows/0/line",
                                        "/columns/1/type")
                                .map(field -> summary.at(field).asText()))
                .containsExactly("true", "2", "12", "3", "BIGINT");

        assertThat(run("id,n\n1,9\n4,x\n", "fresh.t", "-").status()).isEqualTo(Exit.FAILED);
        assertThat(rows("fresh.t")).containsExactly("[1, 1]", "[3, 3]");
    }

    @Test
    void flagsSettleWhatTheFileLeavesOpen() {
        Schema schema =
                Schema.builder()
                        .column("id", DataType.STRING)
                        .column("day", DataType.DATE)
                        .column("amount", DataType.DOUBLE)
                        .column("at", DataType.scalar(DataType.Kind.TIMESTAMP_LTZ, 0))
                        .column("note", DataType.STRING)
                        .primaryKey("id", "day")
                        .build();
        node.client()
                .admin()
                .createTable(
                        TablePath.parse("fluss.daily"),
                        new TableDefinition(
                                schema, List.of("day"), Map.of(), Optional.empty(), Map.of()));
        byte[] file =
                "\"A\" list\nid~day~amount~at~more\né~01/02/2025~1,234~2025-01-01 09:00~x\n"
                        .getBytes(StandardCharsets.ISO_8859_1);
        List<String> line =
                new ArrayList<>(
                        List.of(
                                "import",
                                "fluss.daily",
                                "-",
                                "--bootstrap",
                                node.address(),
                                "--delimiter=~"));
        for (String flag :
                List.of(
                        "--encoding=latin1",
                        "--header-line=2",
                        "--ignore-unknown-columns",
                        "--date-order=mdy",
                        "--decimal=comma",
                        "--time-zone=Asia/Tokyo")) {
            Result refused = Commands.run(new ByteArrayInputStream(file), line);
            assertThat(refused.err()).hasLineCount(1).contains(flag.split("=")[0]);
            line.add(flag);
        }
        Result result = Commands.run(new ByteArrayInputStream(file), line, Streams.Name.ERR);
        assertThat(result.out()).isEqualTo("Imported 1 row into fluss.daily.\n");
        assertThat(rows("fluss.daily"))
                .containsExactly("[é, 2025-01-02, 1.234, 2025-01-01T00:00:00Z, null]");
    }

    @Test
    void aWriteThatFailsLateShowsNoRow() throws IOException {
        run("id,text\n0,old\n", "fluss.late", "-", "--create", "--key", "id");
        String rows = IntStream.range(0, 20_000).mapToObj(id -> id + ",new\n").collect(joining());
        Path file = Files.writeString(folder.resolve("late.csv"), "id,text\n" + rows);
        // The note of the repeated key is printed between the check and the write.
        Files.writeString(file, "0,new\n", StandardOpenOption.APPEND);
        ByteArrayOutputStream err =
                new ByteArrayOutputStream() {
                    @Override
                    public void flush() throws IOException {
                        Files.writeString(file, "1,more\n", StandardOpenOption.APPEND);
                    }
                };
        Main.run(
                Commands.streams(InputStream.nullInputStream(), err, err),
                "import",
                "fluss.late",
                file.toString(),
                "--bootstrap",
                node.address());
        assertThat(err.toString(UTF_8))
                .contains("It changed while it was being read.", "No row was imported.");
        assertThat(rows("fluss.late")).containsExactly("[0, old]");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
                    """
            none -                               | 1 | There is no table fluss.none. To make it from the file, add --create.
            fluss.none none.csv --create         | 1 | There is no file none.csv.
            fluss.none . --create                | 1 | . is a folder.
            fluss.none - --create --key c        | 1 | Cannot import standard input: It has no column 'c' for --key. Its columns are 'a', 'b'.
            fluss.none - --create --encoding x   | 2 | 'x' is no encoding.
            fluss.none - --create --delimiter ab | 2 | --delimiter takes tab
            fluss.none - --create --time-zone x  | 2 | 'x' is no time zone.
            """)
    void aMistakeIsExplained(String arguments, int status, String message) {
        Result result = run("a,b\n1,2\n", arguments.split(" "));
        assertThat(result.err()).startsWith("fluss-lite: " + message);
        assertThat(result.status()).isEqualTo(status);
    }

    private static Result run(String in, String... arguments) {
        List<String> line = new ArrayList<>(List.of("import", "--bootstrap", node.address()));
        line.addAll(List.of(arguments));
        return Commands.run(new ByteArrayInputStream(in.getBytes(UTF_8)), line);
    }

    private static List<String> rows(String name) {
        TableInfo table = node.client().admin().table(TablePath.parse(name));
        List<String> rows = new ArrayList<>();
        for (BucketId bucket : Tables.buckets(node.client().admin(), table)) {
            try (RowReader reader =
                    node.client()
                            .newRowReader(
                                    table,
                                    bucket,
                                    List.of(new byte[0]),
                                    Optional.empty(),
                                    table.schema().columns())) {
                RowReader.Page page;
                do {
                    page = reader.poll(TestNode.PATIENCE).orElseThrow();
                    page.asRows(table.schema().columns())
                            .forEach(row -> rows.add(describe(row.values())));
                } while (!page.last());
            }
        }
        return rows.stream().sorted().toList();
    }

    @ParameterizedTest(name = "{0}, seed {1}")
    @CsvSource({"csv, 1", "csv, 2", "jsonl, 3"})
    void anExportReadsBackAsItWas(String format, long seed) {
        List<EveryType.Sample> samples = EveryType.SAMPLES;
        Schema.Builder builder = Schema.builder().primaryKey("id").column("id", DataType.INT);
        IntStream.range(0, samples.size())
                .forEach(i -> builder.column("c" + i, samples.get(i).type()));
        TableDefinition definition = TableDefinition.of(builder.build(), Map.of());
        TableInfo from =
                node.client()
                        .admin()
                        .createTable(new TablePath("fluss", "from" + seed), definition);
        node.client().admin().createTable(new TablePath("fluss", "to" + seed), definition);
        Random random = new Random(seed);
        try (TableWriter writer = node.client().newWriter(from)) {
            for (int id = 0; id < 200; id++) {
                writer.upsert(
                        Stream.concat(
                                        Stream.of(id),
                                        samples.stream().map(sample -> randomValue(sample, random)))
                                .toArray());
            }
        }

        Result exported =
                Commands.run(
                        InputStream.nullInputStream(),
                        List.of(
                                "export",
                                "fluss.from" + seed,
                                "--format",
                                format,
                                "--bootstrap",
                                node.address()));
        assertThat(run(exported.out(), "to" + seed, "-"))
                .isEqualTo(new Result(0, "Imported 200 rows into fluss.to" + seed + ".\n", ""));
        assertThat(rows("fluss.to" + seed)).hasSize(200).isEqualTo(rows("fluss.from" + seed));
    }

    private static Object randomValue(EveryType.Sample sample, Random random) {
        DataType type = sample.type();
        if (random.nextInt(3) == 0) {
            return random.nextBoolean() ? null : TextValues.parse(type, sample.text());
        }
        Instant instant =
                Instant.ofEpochSecond(
                        random.nextLong(-1L << 39, 1L << 39), random.nextInt(1_000_000_000));
        LocalDateTime time = LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
        return switch (type.kind()) {
            case BIGINT -> random.nextLong();
            case FLOAT -> Float.intBitsToFloat(random.nextInt());
            case DOUBLE -> Double.longBitsToDouble(random.nextLong());
            case DECIMAL -> BigDecimal.valueOf(random.nextInt(), type.scale());
            case VARCHAR ->
                    random.ints(random.nextInt(6), 0, AWKWARD.length())
                            .mapToObj(i -> AWKWARD.substring(i, i + 1))
                            .collect(joining());
            case DATE -> time.toLocalDate();
            case TIME -> time.toLocalTime();
            case TIMESTAMP -> time;
            case TIMESTAMP_LTZ -> instant;
            default -> TextValues.parse(type, sample.text());
        };
    }

    /** With the contents of byte arrays. */
    private static String describe(Object value) {
        if (value instanceof List<?> parts) {
            return parts.stream().map(ImportCommandTest::describe).toList().toString();
        }
        if (value instanceof Map<?, ?> map) {
            return describe(
                    map.entrySet().stream()
                            .map(entry -> Arrays.asList(entry.getKey(), entry.getValue()))
                            .toList());
        }
        return value instanceof byte[] bytes ? Arrays.toString(bytes) : String.valueOf(value);
    }
}
