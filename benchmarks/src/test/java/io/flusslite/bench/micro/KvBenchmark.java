package io.flusslite.bench.micro;

import io.flusslite.bench.contender.FlussLiteRows;
import io.flusslite.bench.contender.Table;
import io.flusslite.bench.data.DataSet;
import io.flusslite.bench.data.Row;
import io.flusslite.common.batch.Batch;
import io.flusslite.common.batch.BatchEncoder;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.Compression;
import io.flusslite.common.table.KeyEncoder;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.server.disk.Disk;
import io.flusslite.server.kv.KvEngine;
import io.flusslite.server.kv.KvReads;
import io.flusslite.server.kv.KvStore;
import io.flusslite.server.kv.KvWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** A bucket's work for each row, on a store of 250,000 keys, with no log and no network. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(
        value = 1,
        jvmArgs = {"-Xmx2g", "-XX:+UseSerialGC"})
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 3, time = 1)
public class KvBenchmark {
    private static final int KEYS = 250_000;
    private static final int BATCH_ROWS = 5_000;

    @Param({"random", "lineitem"})
    public String data;

    private final List<Batch> batches = new ArrayList<>();
    private final List<List<byte[]>> keys = new ArrayList<>();
    private Path folder;
    private TableInfo table;
    private KvStore store;
    private KvStore snapshot;
    private KvWriter writer;
    private int next;

    @Setup
    public void fill() throws IOException {
        DataSet set = CodecBenchmark.generate(data, KEYS);
        Schema schema = FlussLiteRows.schema(set.layout(), Table.Kind.PRIMARY_KEY);
        table =
                new TableInfo(
                        1, new TablePath("db", "t"), TableDefinition.of(schema, Map.of()), 1, 0);
        folder = Files.createTempDirectory("kv");
        KvEngine engine = new KvEngine(512 << 20, folder, Runnable::run);
        store = engine.open(folder.resolve("store"), table.definition().kvCompression());
        writer = new KvWriter(table, store);
        BatchEncoder encoder = new BatchEncoder(schema.id(), schema.columns(), Compression.AUTO);
        KeyEncoder key = new KeyEncoder(schema.columns(), schema.primaryKey());
        List<Row> shuffled = set.version(0);
        for (int from = 0; from < KEYS; from += BATCH_ROWS) {
            RowBatch rows = FlussLiteRows.batch(schema, shuffled.subList(from, from + BATCH_ROWS));
            batches.add(Batch.read(ByteBuffer.wrap(encoder.encode(rows, 1, from + BATCH_ROWS))));
            keys.add(
                    IntStream.range(0, BATCH_ROWS).mapToObj(row -> key.encode(rows, row)).toList());
        }
        for (int i = 0; i < batches.size(); i++) {
            upsert();
        }
        store.checkpoint(folder.resolve("snapshot"));
        snapshot = engine.openReadOnly(folder.resolve("snapshot"));
    }

    @TearDown
    public void delete() throws IOException {
        snapshot.close();
        store.close();
        Disk.deleteTree(folder);
    }

    /** Drains into RocksDB are included. */
    @Benchmark
    @OperationsPerInvocation(BATCH_ROWS)
    public void upsert() throws IOException {
        writer.write(batches.get(next++ % batches.size()), 0, 0, changelog -> {});
        writer.commit(Long.MAX_VALUE);
    }

    /** From RocksDB's cache. */
    @Benchmark
    @OperationsPerInvocation(BATCH_ROWS)
    public Object lookup() {
        return KvReads.lookup(
                store,
                table.definition(),
                Column.ids(table.schema().columns()),
                keys.get(next++ % keys.size()));
    }

    @Benchmark
    @OperationsPerInvocation(KEYS)
    public void readSnapshot() {
        Optional<byte[]> after = Optional.empty();
        do {
            after =
                    KvReads.page(
                                    snapshot,
                                    table.definition(),
                                    new DataMessages.ReadSnapshot(
                                            table.buckets(0).get(0),
                                            0,
                                            after,
                                            Column.ids(table.schema().columns()),
                                            1 << 20))
                            .message()
                            .continueAfterKey();
        } while (after.isPresent());
    }
}
