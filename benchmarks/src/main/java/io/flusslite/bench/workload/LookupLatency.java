package io.flusslite.bench.workload;

import io.flusslite.bench.contender.Aim;
import io.flusslite.bench.contender.Contender;
import io.flusslite.bench.contender.Table;
import io.flusslite.bench.data.Checksum;
import io.flusslite.bench.data.DataSet;
import io.flusslite.bench.race.Stopwatch;
import io.flusslite.bench.race.Unit;
import io.flusslite.bench.race.Workload;
import io.flusslite.bench.race.Workload.Trial;
import java.util.Arrays;

/** The median time of a lookup among 1 million keys, when each waits for the one before it. */
public final class LookupLatency implements Workload {
    private static final double SHARE_OF_KEYS = 0.02;

    @Override
    public String name() {
        return "lookup-latency";
    }

    @Override
    public Unit unit() {
        return Unit.MICROSECONDS;
    }

    @Override
    public Aim aim() {
        return Aim.LOOKUP_LATENCY;
    }

    @Override
    public <R> Trial prepare(Contender<R> contender, DataSet data) {
        Keyed<R> keyed = Keyed.load(contender, data, SHARE_OF_KEYS);
        return keyed.trial(stopwatch -> medianMicros(keyed, stopwatch));
    }

    private static <R> double medianMicros(Keyed<R> keyed, Stopwatch stopwatch) {
        long[] nanos = new long[keyed.wanted().size()];
        Checksum found = Checksum.EMPTY;
        try (Table.Lookups<R> lookups = keyed.table().newLookups()) {
            stopwatch.start();
            for (int i = 0; i < nanos.length; i++) {
                long start = System.nanoTime();
                found = found.plus(lookups.begin(keyed.wanted().get(i)).get());
                nanos[i] = System.nanoTime() - start;
            }
            stopwatch.stop();
        }
        keyed.expected().verify(found);
        Arrays.sort(nanos);
        return nanos[nanos.length / 2] / 1e3;
    }
}
