package io.flusslite.bench.workload;

import io.flusslite.bench.contender.Aim;
import io.flusslite.bench.contender.Contender;
import io.flusslite.bench.data.DataSet;
import io.flusslite.bench.race.Workload;
import io.flusslite.bench.race.Workload.Trial;

/** Each of 1 million keys once, in random order, with many lookups in flight. */
public final class Lookup implements Workload {
    @Override
    public String name() {
        return "lookup";
    }

    @Override
    public Aim aim() {
        return Aim.LOOKUPS;
    }

    @Override
    public <R> Trial prepare(Contender<R> contender, DataSet data) {
        Keyed<R> keyed = Keyed.load(contender, data, 1);
        return keyed.trial(
                stopwatch -> {
                    stopwatch.time(
                            () -> keyed.expected().verify(keyed.table().lookUp(keyed.wanted())));
                    return stopwatch.perSecond(keyed.wanted().size());
                });
    }
}
