package io.flusslite.server.kv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.batch.BatchDecoder;
import io.flusslite.common.batch.BatchEncoder;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.JavaValues;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.Compression;
import io.flusslite.common.table.KvCompression;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.type.DataType;
import io.flusslite.server.WordTable;
import io.flusslite.server.log.BucketState;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class MergeTest {
    private static final Schema WIDE =
            Schema.builder()
                    .column("id", DataType.INT)
                    .column("ver", DataType.INT)
                    .column("n", DataType.BIGINT)
                    .column("word", DataType.STRING)
                    .column("flag", DataType.BOOLEAN)
                    .primaryKey("id")
                    .build();

    @TempDir Path folder;
    private final List<Batch> log = new ArrayList<>();
    private KvEngine engine;
    private KvStore store;
    private TableInfo table;
    private KvWriter writer;
    private long end;
    private long sequence;

    @BeforeEach
    void open() throws IOException {
        engine = new KvEngine(32 << 20, folder, Runnable::run);
        store = engine.open(folder.resolve("store"), KvCompression.LZ4);
    }

    @AfterEach
    void close() {
        store.close();
    }

    @ParameterizedTest(name = "seed {0}: {1}")
    @CsvSource(
            textBlock =
                    """
            1, none,        allow,  FULL, ''
            2, none,        allow,  WAL,  ''
            3, first_row,   ignore, FULL, ''
            4, versioned,   ignore, FULL, ''
            5, versioned,   allow,  WAL,  ''
            6, aggregation, allow,  FULL, ver=max word=listagg flag=bool_and
            7, aggregation, allow,  WAL,  ver=product word=min flag=bool_or
            8, aggregation, ignore, FULL, ver=last_value word=first_value
            9, aggregation, allow,  FULL, ver=first_value_ignore_nulls word=string_agg
            """)
    void followsAPlainModelThroughRetriesAndReplay(
            int seed, String merge, String deletes, String image, String functions)
            throws IOException {
        Map<String, String> options = options(merge, functions);
        options.put("table.delete.behavior", deletes);
        options.put("table.changelog.image", image);
        create(WIDE, options);
        MergeModel model = new MergeModel(options);
        Random random = new Random(seed);
        for (int step = 0; step < 150; step++) {
            List<Integer> written =
                    IntStream.range(1, 5)
                            .filter(
                                    i ->
                                            merge.equals("first_row")
                                                    || (i == 1 && merge.equals("versioned"))
                                                    || random.nextInt(5) < 3)
                            .boxed()
                            .toList();
            RowBatch rows = new RowBatch(WIDE.types());
            for (int count = random.nextInt(1, 12); count > 0; count--) {
                ChangeKind kind = ChangeKind.ofCode(random.nextInt(4));
                if (kind == ChangeKind.UPDATE_BEFORE
                        && merge.equals("aggregation")
                        && !List.of(2).containsAll(written)) {
                    kind = ChangeKind.INSERT;
                }
                List<Object> row =
                        Arrays.asList(
                                random.nextInt(12),
                                random.nextInt(-1, 2),
                                random.nextLong(-99, 99),
                                "w" + random.nextInt(9),
                                random.nextBoolean());
                row.set(random.nextInt(1, 5), null);
                add(rows, kind, row);
                model.apply(kind, row, written);
            }
            Batch batch = encode(rows, written);
            if (random.nextInt(4) == 0) {
                failOnce(batch);
            }
            writer.write(batch, 0, 0, this::append);
            writer.commit(random.nextLong(end + 1));
        }
        writer.commit(end);

        List<String> expected = model.rows.values().stream().map(row -> "+I" + row).toList();
        assertThat(show(log)).isEqualTo(model.changelog);
        assertThat(scan(store)).isEqualTo(expected);
        assertThat(log.stream().mapToInt(BucketState::rowsAdded).sum()).isEqualTo(expected.size());
        assertThat(table.definition().changeKinds())
                .extracting(ChangeKind::symbol)
                .containsExactlyInAnyOrderElementsOf(
                        model.changelog.stream()
                                .map(change -> change.substring(0, 2))
                                .distinct()
                                .toList());
        try (KvStore replica = engine.open(folder.resolve("replica"), KvCompression.NONE)) {
            KvWriter replay = new KvWriter(table, replica);
            log.forEach(batch -> replay.replay(batch, batch.baseOffset(), batch.endOffset()));
            assertThat(scan(replica)).isEqualTo(expected);
        }
    }

    static Stream<Arguments> results() {
        DataType nanos = DataType.scalar(DataType.Kind.TIMESTAMP_LTZ, 9);
        return Stream.of(
                Arguments.of("sum", DataType.FLOAT, 1.5f, 2f, "3.5"),
                Arguments.of("product", DataType.DOUBLE, 1e308, 10d, "Infinity"),
                Arguments.of(
                        "product",
                        DataType.decimal(5, 1),
                        new BigDecimal("0.5"),
                        new BigDecimal("0.5"),
                        "0.3"),
                Arguments.of(
                        "sum",
                        DataType.decimal(30, 1),
                        new BigDecimal("1e25"),
                        new BigDecimal("-0.1"),
                        "9".repeat(25) + ".9"),
                Arguments.of(
                        "max",
                        DataType.decimal(30, 0),
                        new BigDecimal("1"),
                        new BigDecimal("-1"),
                        "1"),
                Arguments.of("min", DataType.DOUBLE, -1d, -2d, "-2.0"),
                Arguments.of("max", DataType.FLOAT, 1f, Float.NaN, "NaN"),
                Arguments.of("max", DataType.STRING, "é", "z", "é"),
                Arguments.of(
                        "max",
                        nanos,
                        Instant.ofEpochSecond(0, 1),
                        Instant.ofEpochSecond(0, 2),
                        "1970-01-01T00:00:00.000000002Z"),
                Arguments.of(
                        "last_value",
                        DataType.array(DataType.scalar(DataType.Kind.VARCHAR, 2)),
                        List.of(),
                        List.of("é😀"),
                        "[é😀]"));
    }

    @ParameterizedTest
    @MethodSource("results")
    void eachTypeIsAggregatedAsItself(
            String function, DataType type, Object first, Object second, String result)
            throws IOException {
        aggregate(function, type);
        write(first, second);
        assertThat(show(log)).last().isEqualTo("+U[1, " + result + "]");
    }

    static Stream<Arguments> misfits() {
        DataType two = DataType.scalar(DataType.Kind.VARCHAR, 2);
        DataType nested =
                DataType.map(
                        DataType.INT,
                        DataType.row(List.of(new DataType.Field("a", DataType.array(two)))));
        return Stream.of(
                Arguments.of("sum", DataType.TINYINT, 100, 28, "128 does not fit"),
                Arguments.of("product", DataType.INT, 1 << 16, 1 << 15, "2147483648 does not fit"),
                Arguments.of(
                        "sum",
                        DataType.BIGINT,
                        Long.MAX_VALUE,
                        1L,
                        "9223372036854775808 does not fit"),
                Arguments.of(
                        "sum",
                        DataType.decimal(2, 1),
                        new BigDecimal("9.9"),
                        new BigDecimal("0.1"),
                        "10.0 does not fit"),
                Arguments.of("listagg", two, "a", "b", "'a,b' (3 characters)"),
                Arguments.of(
                        "max",
                        DataType.scalar(DataType.Kind.BINARY, 1),
                        new byte[1],
                        new byte[] {1, 2},
                        "x'0102' (2 bytes)"),
                Arguments.of(
                        "last_value",
                        nested,
                        Map.of(),
                        Map.of(1, List.of(List.of("ab", "abc"))),
                        "'abc' (3 characters)"));
    }

    @ParameterizedTest
    @MethodSource("misfits")
    void aValueThatDoesNotFitRefusesItsBatch(
            String function, DataType type, Object first, Object second, String message)
            throws IOException {
        aggregate(function, type);
        assertThatThrownBy(() -> write(first, second))
                .hasMessageContainingAll("Column 'v'", message);
        write(first);
        assertThat(show(log)).singleElement().asString().startsWith("+I");
    }

    @Test
    void aRowThatOutgrowsTheLimitLeavesNoPieceOfItsBatchInTheLog() {
        aggregate("listagg", DataType.STRING);
        assertThatThrownBy(() -> write("x".repeat(9 << 20), "y".repeat(8 << 20)))
                .hasMessageContainingAll("key [1]", "column 'v'", "the limit is");
        assertThat(log).isEmpty();
    }

    @Test
    void aRetryAfterHalfABatchCountsEachRowOnce() throws IOException {
        create(WIDE, options("aggregation", ""));
        RowBatch rows = new RowBatch(WIDE.types());
        for (long n : new long[] {1, 10, 100}) {
            add(
                    rows,
                    ChangeKind.INSERT,
                    Arrays.asList(1, null, n, n == 100 ? "end" : "x".repeat(1 << 20), null));
        }
        Batch batch = encode(rows, List.of(2, 3));
        assertThatThrownBy(
                        () ->
                                writer.write(
                                        batch,
                                        0,
                                        0,
                                        piece -> {
                                            if (!log.isEmpty()) {
                                                throw new IOException("No space left on device");
                                            }
                                            append(piece);
                                        }))
                .hasMessageContaining("No space");
        writer.write(batch, (int) log.get(0).sequence(), 0, this::append);
        writer.commit(end);
        assertThat(scan(store)).containsExactly("+I[1, null, 111, end, null]");
    }

    @Test
    void onlySumsRetract() {
        create(WIDE, options("aggregation", "ver=max"));
        RowBatch rows = new RowBatch(WIDE.types());
        add(rows, ChangeKind.UPDATE_BEFORE, Arrays.asList(1, 1, 1L, null, null));
        assertThatThrownBy(() -> writer.write(encode(rows, List.of(1, 2)), 0, 0, this::append))
                .hasMessageContainingAll("'ver'", "by max", "sink.ignore-delete");
    }

    private static Map<String, String> options(String merge, String functions) {
        Map<String, String> options = new HashMap<>();
        if (!merge.equals("none")) {
            options.put("table.merge-engine", merge);
        }
        if (merge.equals("versioned")) {
            options.put("table.merge-engine.versioned.ver-column", "ver");
        } else if (merge.equals("aggregation")) {
            for (String pair : ("n=sum " + functions).strip().split(" ", -1)) {
                String[] parts = pair.split("=", 2);
                options.put("fields." + parts[0] + ".agg", parts[1]);
            }
        }
        if (functions.contains("listagg")) {
            options.put("fields.word.listagg.delimiter", " | ");
        }
        return options;
    }

    private void aggregate(String function, DataType type) {
        create(
                Schema.builder()
                        .column("id", DataType.INT)
                        .column("v", type)
                        .primaryKey("id")
                        .build(),
                Map.of("table.merge-engine", "aggregation", "fields.v.agg", function));
    }

    private void create(Schema schema, Map<String, String> options) {
        table = WordTable.info(schema, options);
        writer = new KvWriter(table, store);
    }

    private void write(Object... values) throws IOException {
        RowBatch rows = new RowBatch(table.schema().types());
        Stream.of(values).forEach(value -> add(rows, ChangeKind.INSERT, List.of(1, value)));
        writer.write(encode(rows, List.of(1)), 0, 0, this::append);
    }

    private void failOnce(Batch batch) {
        try {
            writer.write(
                    batch,
                    0,
                    0,
                    piece -> {
                        throw new IOException("No space left on device");
                    });
        } catch (IOException e) { // None comes if the batch changes nothing.
            assertThat(e).hasMessageContaining("No space");
        }
    }

    private void add(RowBatch rows, ChangeKind kind, List<Object> row) {
        for (int i = 0; i < row.size(); i++) {
            JavaValues.append(rows.column(i), table.schema().types().get(i), row.get(i));
        }
        rows.finishRow(kind);
    }

    private Batch encode(RowBatch rows, List<Integer> written) {
        List<Integer> places = Stream.concat(Stream.of(0), written.stream()).toList();
        List<Column> columns = places.stream().map(table.schema().columns()::get).toList();
        RowBatch narrow =
                new RowBatch(
                        rows.kinds(),
                        places.stream().map(rows::column).toArray(ColumnVector[]::new));
        sequence += rows.size();
        Batch batch =
                Batch.read(
                        ByteBuffer.wrap(
                                new BatchEncoder(0, columns, Compression.NONE)
                                        .encode(narrow, 1, sequence)));
        if (places.size() < rows.columnCount()) {
            batch.markPartial();
        }
        return batch;
    }

    private void append(Batch batch) {
        batch.stamp(end, 0, 1);
        end = batch.endOffset();
        log.add(batch);
    }

    private List<String> scan(KvStore from) {
        var request =
                new DataMessages.ReadSnapshot(
                        new BucketId(1, 0, 0),
                        0,
                        Optional.empty(),
                        Column.ids(WIDE.columns()),
                        8 << 20);
        return show(
                KvReads.page(from, table.definition(), request).payload().stream()
                        .map(Batch::read)
                        .toList());
    }

    private List<String> show(List<Batch> batches) {
        List<String> shown = new ArrayList<>();
        for (Batch batch : batches) {
            RowBatch rows = new BatchDecoder(table.schema().columns()).decode(batch);
            for (int row = 0; row < rows.size(); row++) {
                shown.add(
                        rows.kind(row).symbol()
                                + JavaValues.row(rows, table.schema().types(), row));
            }
        }
        return shown;
    }
}
