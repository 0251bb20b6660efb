package io.flusslite.bench.workload;

import io.flusslite.bench.contender.Contender;
import io.flusslite.bench.contender.Table;
import io.flusslite.bench.data.DataSet;
import io.flusslite.bench.flink.SqlCopyJob;
import io.flusslite.bench.race.Stopwatch;
import io.flusslite.bench.race.Workload;
import io.flusslite.bench.race.Workload.Trial;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A log table's 10 million rows, copied to another through Flink SQL. */
public record SqlCopy(String name, Map<String, String> sinkHints) implements Workload {
    /** Enough that the wait for the last checkpoint is a small part. */
    private static final int PASSES = 10;

    public static SqlCopy atLeastOnce() {
        return new SqlCopy("sql-copy", Map.of());
    }

    public static SqlCopy exactlyOnce() {
        return new SqlCopy(
                "sql-copy-exactly-once", Map.of("sink.delivery-guarantee", "exactly-once"));
    }

    /** Fluss has no exactly-once sink, so that one is held against our own other. */
    @Override
    public Optional<Workload> baseline() {
        return sinkHints.isEmpty() ? Optional.empty() : Optional.of(atLeastOnce());
    }

    @Override
    public <R> Trial prepare(Contender<R> contender, DataSet data) {
        Loaded source = Load.appends(contender, data, PASSES).fill();
        Load<R> empty =
                new Load<>(contender, data.layout(), Table.Kind.LOG, List.of(), source.expected());

        return new Trial() {
            @Override
            public double run(Stopwatch stopwatch) {
                try (Table<R> copy = empty.createTable()) {
                    SqlCopyJob.run(
                            source.table(), copy, sinkHints, source.expected().rows(), stopwatch);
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
