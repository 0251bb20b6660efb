package io.flusslite.bench.workload;

import io.flusslite.bench.contender.Contender;
import io.flusslite.bench.data.DataSet;
import io.flusslite.bench.contender.FlussLite;
import java.util.List;
import java.util.Map;
import io.flusslite.bench.flink.SqlCopyJob;
import io.flusslite.bench.race.Stopwatch;
import io.flusslite.bench.contender.Table;
import io.flusslite.bench.race.Workload.Trial;
import io.flusslite.bench.race.Workload;

/** A log table's 10 million rows, copied to another through Flink SQL. */
public record SqlCopy(String name, Map<String, String> ownSinkHints) implements Workload {
    /** Enough that the wait for the last checkpoint is a small part. */
    private static final int PASSES = 10;

    public static SqlCopy atLeastOnce() {
        return new SqlCopy("sql-copy", Map.of());
    }

    /** Fluss has no such sink, so it runs as in the other. */
    public static SqlCopy exactlyOnce() {
        return new SqlCopy("sql-copy-exactly-once", Map.of("sink.delivery-guarantee", "exactly-once"));
    }

    @Override
    public <R> Trial prepare(Contender<R> contender, DataSet data) {
        Loaded source = Load.appends(contender, data, PASSES).fill();
        Load<R> empty = new Load<>(contender, data.layout(), Table.Kind.LOG, List.of(), source.expected());
        Map<String, String> hints = contender instanceof FlussLite ? ownSinkHints : Map.of();
        return new Trial() {
            @Override
            public double run(Stopwatch stopwatch) {
                try (Table<R> copy = empty.createTable()) {
                    SqlCopyJob.run(source.table(), copy, hints, source.expected().rows(), stopwatch);
                    copy.verifyLog(data.layout(), source.expected());
                    return stopwatch.perSecond(source.expected().rows());
                }
            }

            @Override
            public void close() {
                source.table().close();
            }
        };
    }
}
