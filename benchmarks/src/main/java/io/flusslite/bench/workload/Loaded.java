package io.flusslite.bench.workload;

import io.flusslite.bench.contender.Table;
import io.flusslite.bench.data.Checksum;
import io.flusslite.bench.data.Layout;
import io.flusslite.bench.flink.SqlRead;
import io.flusslite.bench.race.Stopwatch;
import io.flusslite.bench.race.Workload.Trial;
import java.util.function.Consumer;

/** A table that has been written, and what a read of all of it must give. */
record Loaded(Table<?> table, Layout layout, Checksum expected) {
    /** A trial that repeats a timed read of all rows, and in the end drops the table. */
    Trial trial(Consumer<Stopwatch> read) {
        return new Trial() {
            @Override
            public double run(Stopwatch stopwatch) {
                read.accept(stopwatch);
                return stopwatch.perSecond(expected.rows());
            }

            @Override
            public void close() {
                table.close();
            }
        };
    }

    /** A trial that reads with Flink SQL, timed from the first row in the sink to the last. */
    Trial sqlTrial() {
        return trial(stopwatch -> SqlRead.run(table.sqlAddress(), layout, expected, stopwatch));
    }
}
