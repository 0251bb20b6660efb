package io.flusslite.bench.workload;

import io.flusslite.bench.contender.Aim;
import io.flusslite.bench.contender.Contender;
import io.flusslite.bench.data.DataSet;
import io.flusslite.bench.data.RandomRows;
import io.flusslite.bench.race.Workload;
import java.util.Optional;

/** A log workload with more rows or more buckets, against the same without. */
public record Grown(Workload plain, String name, Aim aim, int timesTheRows) implements Workload {
    public static Grown inRows(Workload plain) {
        return new Grown(plain, plain.name() + "-10x-rows", plain.aim(), 10);
    }

    public static Grown inBuckets(Workload plain) {
        return new Grown(plain, plain.name() + "-1000-buckets", Aim.WIDE, 1);
    }

    @Override
    public Optional<Workload> baseline() {
        return Optional.of(plain);
    }

    @Override
    public boolean runsOn(DataSet data) {
        return data.name().equals(RandomRows.NAME);
    }

    @Override
    public double warmUpShare() {
        return plain.warmUpShare();
    }

    @Override
    public <R> Trial prepare(Contender<R> contender, DataSet data) {
        return plain.prepare(contender, data.repeated(timesTheRows));
    }
}
