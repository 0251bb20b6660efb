package io.flusslite.bench.race;

import io.flusslite.bench.contender.FlussLite;
import java.time.Duration;
import java.util.List;

/** Faults done to a cluster of fluss-lite alone, whose recovery is timed against targets. */
public non-sealed interface Drill extends Event {
    /** A result, and the time that it should stay under. */
    record Goal(String name, Duration target) {}

    /** A drill made ready at one size. Closing it throws if anything was lost. */
    interface Trial extends AutoCloseable {
        /** Does the faults once, heals the cluster, and gives a time for each goal. */
        List<Duration> run();

        @Override
        void close();
    }

    List<Goal> goals();

    /** At full scale. Each takes the place of a data set. */
    List<Integer> sizes();

    /** What a size counts. */
    String sizeUnit();

    Trial prepare(FlussLite cluster, int size);

    @Override
    default List<String> resultNames() {
        return goals().stream().map(Goal::name).toList();
    }
}
