package io.flusslite.bench.micro;

import io.flusslite.bench.contender.FlussLiteRows;
import io.flusslite.bench.contender.Table;
import io.flusslite.bench.data.DataSet;
import io.flusslite.bench.data.LineItems;
import io.flusslite.bench.data.RandomRows;
import io.flusslite.common.batch.Batch;
import io.flusslite.common.batch.BatchDecoder;
import io.flusslite.common.batch.BatchEncoder;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.table.Compression;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.TimeUnit;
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
import org.openjdk.jmh.annotations.Warmup;

/** A log batch's encoding and decoding, for each row. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(
        value = 1,
        jvmArgs = {"-Xmx2g", "-XX:+UseSerialGC"})
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 3, time = 1)
@OperationsPerInvocation(CodecBenchmark.ROWS)
public class CodecBenchmark {
    static final int ROWS = 6_000;

    @Param({"random", "lineitem"})
    public String data;

    private RowBatch rows;
    private BatchEncoder encoder;
    private BatchDecoder decoder;
    private byte[] encoded;

    static DataSet generate(String name, int rows) {
        return name.equals(RandomRows.NAME) ? RandomRows.generate(rows) : LineItems.generate(rows);
    }

    @Setup
    public void prepare() {
        DataSet set = generate(data, ROWS);
        Schema schema = FlussLiteRows.schema(set.layout(), Table.Kind.LOG);
        rows = FlussLiteRows.batch(schema, set.rows());
        encoder = BatchEncoder.forLog(schema, Compression.AUTO);
        decoder = new BatchDecoder(TableDefinition.of(schema, Map.of()), schema.columns());
        encoded = encode();
    }

    @Benchmark
    public byte[] encode() {
        return encoder.encode(rows);
    }

    @Benchmark
    public RowBatch decode() {
        return decoder.decode(Batch.read(ByteBuffer.wrap(encoded)));
    }
}
