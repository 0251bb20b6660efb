package io.flusslite.server.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.client.LogScanner;
import io.flusslite.client.Lookuper;
import io.flusslite.client.RowReader;
import io.flusslite.client.ScanResult;
import io.flusslite.client.TableRow;
import io.flusslite.client.TableWriter;
import io.flusslite.client.UriOpener;
import io.flusslite.common.filter.Condition;
import io.flusslite.common.filter.Filter;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.TableInfo;
import io.flusslite.server.node.SchemaModel.Entry;
import io.flusslite.server.node.SchemaModel.Field;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Random schema changes among writes, with readers and writers of every version, against a model.
 */
class SchemaChangeTest {
    private static final int KEYS = 150;
    private static final int ALTERS = 8;

    private final List<TableInfo> infos = new ArrayList<>();
    private final Map<Integer, TableWriter> writers = new HashMap<>();
    private final List<Reader> readers = new ArrayList<>();
    private TestNode node;
    private SchemaModel model;
    private Random random;
    private int skippedBatches;

    @ParameterizedTest(name = "keyed {0}, seed {1}")
    @CsvSource({"false, 1", "true, 3"})
    void everyReaderSeesWhatTheModelSays(boolean keyed, long seed, @TempDir Path folder) {
        random = new Random(seed);
        model = new SchemaModel(keyed, random);
        try (TestNode started = new TestNode(folder)) {
            node = started;
            infos.add(
                    node.create(
                            model.firstSchema(),
                            "bucket.num=1",
                            "table.log.tiered.local-segments=1"));
            for (int round = 0; round < ALTERS; round++) {
                write(model.version());
                model.versions
                        .get(model.version())
                        .forEach(field -> readers.add(new Reader(model.version(), List.of(field))));
                if (round % 3 == 1) {
                    node.client().admin().tier(node.table());
                }
                OptionalLong snapshot =
                        keyed ? OptionalLong.of(node.snapshot().id()) : OptionalLong.empty();
                List<Entry> inSnapshot = liveRows();
                infos.add(
                        node.client()
                                .admin()
                                .alterSchema(infos.get(model.version()), model.alter()));
                node.client().admin().renameTable(node.table(), "name" + round);
                write(model.version());
                write(random.nextInt(model.version()));
                if (round == ALTERS / 2) {
                    restart();
                }
                readers.removeIf(reader -> !reader.catchUp());
                snapshot.ifPresent(id -> checkRows(id, inSnapshot));
            }
            checkWholeLog();
            closeAll();
        }
        assertThat(skippedBatches).isPositive();
    }

    private void write(int version) {
        TableWriter writer =
                writers.computeIfAbsent(version, v -> node.client().newWriter(infos.get(v)));
        boolean small = random.nextBoolean();
        for (int i = 0; i < KEYS; i++) {
            Map<String, Object> row = model.write(version, random.nextInt(KEYS), small);
            writer.append(
                    infos.get(version).schema().columns().stream()
                            .map(column -> row.get(column.name()))
                            .toArray());
        }
        writer.flush();
    }

    /** The server comes back on another port, so the same versions are opened again. */
    private void restart() {
        closeAll();
        node.close();
        node.start();
        readers.replaceAll(reader -> new Reader(reader.version, reader.fields));
    }

    private void closeAll() {
        writers.values().forEach(TableWriter::close);
        writers.clear();
        readers.forEach(reader -> reader.scanner.close());
    }

    private List<Entry> liveRows() {
        return model.rows.entrySet().stream()
                .map(row -> new Entry("+I", row.getKey(), row.getValue(), model.version()))
                .toList();
    }

    private List<Column> columns(int version, List<Field> fields) {
        return infos.get(version)
                .schema()
                .select(Stream.concat(Stream.of("id"), fields.stream().map(Field::name)).toList());
    }

    private void checkRows(long snapshotId, List<Entry> inSnapshot) {
        TableInfo newest = infos.get(model.version());
        List<Field> all = model.versions.get(model.version());
        List<Column> columns = columns(model.version(), all);
        assertThat(
                        read(
                                node.client()
                                        .newSnapshotReader(
                                                newest,
                                                node.bucket(),
                                                snapshotId,
                                                Optional.empty(),
                                                columns),
                                columns))
                .isEqualTo(inSnapshot.stream().map(row -> SchemaModel.text(row, all)).toList());

        int version = random.nextInt(infos.size());
        List<Entry> live = liveRows();
        for (Field field : model.versions.get(version)) {
            List<Column> two = columns(version, List.of(field));
            checkRead(
                    live,
                    version,
                    field,
                    () ->
                            read(
                                    node.client()
                                            .newRowReader(
                                                    infos.get(version),
                                                    node.bucket(),
                                                    List.of(new byte[0]),
                                                    Optional.empty(),
                                                    two),
                                    two));
            Entry one = live.get(random.nextInt(live.size()));
            try (Lookuper lookuper = node.client().newLookuper(infos.get(version), two)) {
                checkRead(
                        List.of(one),
                        version,
                        field,
                        () -> List.of(lookuper.lookup(one.key()).join().orElseThrow().toString()));
            }
        }
    }

    private void checkRead(
            List<Entry> rows, int version, Field field, Supplier<List<String>> read) {
        if (rows.stream().anyMatch(row -> model.isUnreadable(row, version, field))) {
            assertThatThrownBy(read::get)
                    .hasMessageContaining("Column '" + field.name() + "' has been");
        } else {
            assertThat(read.get())
                    .isEqualTo(
                            rows.stream()
                                    .map(row -> SchemaModel.text(row, List.of(field)))
                                    .toList());
        }
    }

    private static List<String> read(RowReader reader, List<Column> columns) {
        try (reader) {
            List<String> rows = new ArrayList<>();
            RowReader.Page page;
            do {
                page = reader.poll(TestNode.PATIENCE).orElseThrow();
                page.asRows(columns).forEach(row -> rows.add(row.toString()));
            } while (!page.last());
            return rows;
        }
    }

    /** Through the server and directly, and with a filter for each value that old data can have. */
    private void checkWholeLog() {
        List<Field> all = model.versions.get(model.version());
        UriOpener files =
                (uri, position) ->
                        Channels.newInputStream(
                                Files.newByteChannel(Path.of(uri)).position(position));
        for (Optional<UriOpener> remote :
                List.of(Optional.<UriOpener>empty(), Optional.of(files))) {
            assertThat(
                            new Reader(
                                            model.version(),
                                            all,
                                            Filter.EVERY_ROW,
                                            remote,
                                            entry -> true)
                                    .finish())
                    .isTrue();
            for (Field field : all.stream().filter(f -> f.type().isScalar()).toList()) {
                for (int rung = 0; rung <= field.rung(); rung++) {
                    Object value =
                            SchemaModel.LADDERS.get(field.ladder()).get(rung).value().apply(7);
                    Filter filter =
                            Condition.equal(field.name(), SchemaModel.as(field, value))
                                    .bind(infos.get(model.version()).schema());
                    Predicate<Entry> matches =
                            entry ->
                                    entry.cells().containsKey(field.serial())
                                            && entry.cells()
                                                    .get(field.serial())
                                                    .value()
                                                    .equals(value);
                    assertThat(
                                    new Reader(
                                                    model.version(),
                                                    List.of(field),
                                                    filter,
                                                    remote,
                                                    matches)
                                            .finish())
                            .isTrue();
                }
            }
            Filter none = Condition.less("id", 0).bind(infos.get(0).schema());
            assertThat(new Reader(0, List.of(), none, remote, entry -> false).finish()).isTrue();
        }
    }

    /** A scanner that stays open. */
    private final class Reader {
        final int version;
        final List<Field> fields;
        final LogScanner scanner;
        private final Predicate<Entry> matches;
        private int offset;

        Reader(int version, List<Field> fields) {
            this(version, fields, Filter.EVERY_ROW, Optional.empty(), entry -> true);
        }

        Reader(
                int version,
                List<Field> fields,
                Filter filter,
                Optional<UriOpener> remote,
                Predicate<Entry> matches) {
            this.version = version;
            this.fields = fields;
            this.matches = matches;
            scanner =
                    node.client()
                            .newLogScanner(
                                    infos.get(version), columns(version, fields), filter, remote);
            scanner.seek(node.bucket(), 0);
        }

        boolean finish() {
            try (scanner) {
                return catchUp();
            }
        }

        /** False once it has failed, as the model says it must. */
        boolean catchUp() {
            while (offset < model.log.size()) {
                List<ScanResult> results = scanner.poll(TestNode.PATIENCE);
                assertThat(results).isNotEmpty();
                for (ScanResult result : results) {
                    if (result instanceof ScanResult.Failed failed) {
                        assertThat(failed.failure())
                                .hasMessageContaining(
                                        "Column '" + fields.get(0).name() + "' has been");
                        assertThat(model.log.stream().skip(offset).limit(2 * KEYS))
                                .anyMatch(this::isUnreadable);
                        scanner.close();
                        return false;
                    }
                    check((ScanResult.Rows) result);
                }
            }
            return true;
        }

        private void check(ScanResult.Rows rows) {
            List<Entry> expected = model.log.subList(offset, (int) rows.nextOffset());
            offset = (int) rows.nextOffset();
            if (rows.firstRow() == rows.rows().size()) {
                skippedBatches++;
                assertThat(expected).noneMatch(matches);
            } else {
                assertThat(expected.stream().anyMatch(this::isUnreadable)).isFalse();
                assertThat(
                                rows.asRows(columns(version, fields)).stream()
                                        .map(TableRow::toString)
                                        .toList())
                        .isEqualTo(
                                expected.stream()
                                        .map(entry -> SchemaModel.text(entry, fields))
                                        .toList());
            }
        }

        private boolean isUnreadable(Entry entry) {
            return fields.stream().anyMatch(field -> model.isUnreadable(entry, version, field));
        }
    }
}
