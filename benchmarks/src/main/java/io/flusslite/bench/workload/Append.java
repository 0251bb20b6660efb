package io.flusslite.bench.workload;

import io.flusslite.bench.contender.Contender;
import io.flusslite.bench.data.DataSet;
import io.flusslite.bench.race.Workload;
import io.flusslite.bench.race.Workload.Trial;

/** 5 million rows into a log table, from one thread, until the last is acknowledged. */
public sealed class Append implements Workload permits AppendReplicated {
    @Override
    public String name() {
        return "append";
    }

    @Override
    public boolean waitsForWrites() {
        return true;
    }

    @Override
    public double warmUpShare() {
        return 0.2;
    }

    @Override
    public <R> Trial prepare(Contender<R> contender, DataSet data) {
        return Load.appends(contender, data)::timeWrites;
    }
}
