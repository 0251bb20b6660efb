package io.flusslite.bench.workload;

import io.flusslite.bench.contender.Contender;
import io.flusslite.bench.data.DataSet;
import io.flusslite.bench.race.Workload;

/** A log table's 5 million rows, through Flink SQL. */
public final class SqlLog implements Workload {
    @Override
    public String name() {
        return "sql-log";
    }

    @Override
    public <R> Trial prepare(Contender<R> contender, DataSet data) {
        return Load.appends(contender, data).fill().sqlTrial();
    }
}
