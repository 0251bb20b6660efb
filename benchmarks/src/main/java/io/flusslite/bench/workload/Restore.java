package io.flusslite.bench.workload;

import io.flusslite.bench.contender.Aim;
import io.flusslite.bench.contender.Contender;
import io.flusslite.bench.contender.Table;
import io.flusslite.bench.data.Checksum;
import io.flusslite.bench.data.DataSet;
import io.flusslite.bench.flink.SqlRead;
import io.flusslite.bench.race.Stopwatch;
import io.flusslite.bench.race.Unit;
import io.flusslite.bench.race.Workload;
import io.flusslite.bench.race.Workload.Trial;

/**
 * A job that was stopped at 90% of a snapshot of 5 million rows, from its restore to its next row.
 */
public final class Restore implements Workload {
    private static final int PASSES = 5;
    private static final double STOP_AT = 0.9;

    @Override
    public String name() {
        return "restore";
    }

    @Override
    public Unit unit() {
        return Unit.SECONDS;
    }

    @Override
    public Aim aim() {
        return Aim.SNAPSHOTS;
    }

    @Override
    public <R> Trial prepare(Contender<R> contender, DataSet data) {
        Table<R> table = Load.inserts(contender, data.share(0)).createTable();
        Checksum all = Checksum.EMPTY;
        for (int pass = 0; pass < PASSES; pass++) {
            Load<R> load = Load.inserts(contender, data.withOtherKeys(pass));
            load.writeTo(table);
            all = all.plus(load.log());
        }
        table.awaitSnapshots();
        SqlRead sql = new SqlRead(table.sqlAddress(), data.layout());
        SqlRead.Stopped stopped =
                sql.stopAfter(
                        (long) (all.rows() * STOP_AT), contender.servers().subfolder("savepoints"));
        Checksum expected = all;
        return new Trial() {
            @Override
            public double run(Stopwatch stopwatch) {
                sql.resume(stopped, expected, stopwatch);
                return stopwatch.seconds();
            }

            @Override
            public void close() {
                sql.close();
                table.close();
            }
        };
    }
}
