package io.flusslite.bench.workload;

import io.flusslite.bench.contender.Contender;
import io.flusslite.bench.data.DataSet;
import io.flusslite.bench.race.Workload;

/** 3 million upserts on 1 million keys, which make a changelog of 5 million rows. */
public final class Upsert implements Workload {
    @Override
    public String name() {
        return "upsert";
    }

    @Override
    public boolean waitsForWrites() {
        return true;
    }

    @Override
    public double warmUpShare() {
        return 0.1;
    }

    @Override
    public <R> Trial prepare(Contender<R> contender, DataSet data) {
        return Load.upserts(contender, data)::timeWrites;
    }
}
