package io.flusslite.bench.workload;

import io.flusslite.bench.contender.Aim;
import io.flusslite.bench.contender.Contender;
import io.flusslite.bench.data.DataSet;
import io.flusslite.bench.race.Workload;

/** A primary-key table's 1 million rows, all from its snapshots, through Flink SQL. */
public final class SqlSnapshot implements Workload {
    @Override
    public String name() {
        return "sql-snapshot";
    }

    @Override
    public Aim aim() {
        return Aim.SNAPSHOTS;
    }

    @Override
    public <R> Trial prepare(Contender<R> contender, DataSet data) {
        Loaded loaded = Load.inserts(contender, data).fill();
        loaded.table().awaitSnapshots();
        return loaded.sqlTrial();
    }
}
