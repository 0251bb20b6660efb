package io.flusslite.bench.workload;

import io.flusslite.bench.contender.Contender;
import io.flusslite.bench.data.DataSet;
import io.flusslite.bench.race.Workload;

/** All columns of a log table's 5 million rows, through the Java client, on one thread. */
public final class Scan implements Workload {
    @Override
    public String name() {
        return "scan";
    }

    @Override
    public <R> Trial prepare(Contender<R> contender, DataSet data) {
        return Load.appends(contender, data).fill().clientTrial();
    }
}
