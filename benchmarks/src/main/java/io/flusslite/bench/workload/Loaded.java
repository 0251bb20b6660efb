package io.flusslite.bench.workload;

import io.flusslite.bench.contender.Table;
import io.flusslite.bench.data.Checksum;
import io.flusslite.bench.data.Layout;
import io.flusslite.bench.flink.SqlRead;
import io.flusslite.bench.race.Stopwatch;
import io.flusslite.bench.race.Workload.Trial;
import java.util.List;
import java.util.function.Consumer;

/** A table that has been written, the columns to read, and what that must give. */
record Loaded(Table<?> table, Layout layout, Checksum expected) {
    /** A trial that times a read through the Java client, and in the end drops the table. */
    Trial clientTrial() {
        return clientTrial(table.endOffsets());
    }

    /** Likewise, where the expected rows are those before an offset in each bucket. */
    Trial clientTrial(List<Long> stopOffsets) {
        return trial(
                stopwatch -> {
                    stopwatch.start();
                    try (Table.Scanner scanner = table.newScanner(layout, stopOffsets)) {
                        expected.verify(scanner.read(expected.rows()));
                        stopwatch.stop();
                    }
                },
                table::close);
    }

    /** Likewise through Flink SQL, timed from the first row in the sink to the last. */
    Trial sqlTrial() {
        SqlRead sql = new SqlRead(table.sqlAddress(), layout);
        return trial(
                stopwatch -> sql.run(expected, stopwatch),
                () -> {
                    sql.close();
                    table.close();
                });
    }

    private Trial trial(Consumer<Stopwatch> read, Runnable cleanUp) {
        return new Trial() {
            @Override
            public double run(Stopwatch stopwatch) {
                read.accept(stopwatch);
                return stopwatch.perSecond(expected.rows());
            }

            @Override
            public void close() {
                cleanUp.run();
            }
        };
    }
}
