package io.flusslite.bench.race;

import io.flusslite.bench.contender.Aim;
import io.flusslite.bench.contender.Contender;
import io.flusslite.bench.data.DataSet;
import java.util.List;
import java.util.Optional;

/** One line of the results. It is written once, and {@link Race} runs it on every contender. */
public non-sealed interface Workload extends Event {
    /** A workload made ready for one contender and one data set. */
    interface Trial extends AutoCloseable {
        /**
         * Does the work once, between the stopwatch's start and stop, and throws if the result is
         * wrong.
         *
         * @return the figure, in the workload's unit
         */
        double run(Stopwatch stopwatch);

        @Override
        default void close() {}
    }

    /** Does what need not be repeated for each turn. None of it is timed. */
    <R> Trial prepare(Contender<R> contender, DataSet data);

    /**
     * One name for each time that a turn starts and stops the stopwatch. The last has the trial's
     * figure, and any before it have their seconds.
     */
    @Override
    default List<String> resultNames() {
        return List.of(name());
    }

    default Unit unit() {
        return Unit.ROWS_PER_SECOND;
    }

    @Override
    default Aim aim() {
        return Aim.THROUGHPUT;
    }

    /** Whether the figure depends on fsync, so that fluss-lite is shown both with and without. */
    default boolean waitsForWrites() {
        return false;
    }

    /** If present, fluss-lite races against itself in that workload, and Fluss takes no part. */
    default Optional<Workload> baseline() {
        return Optional.empty();
    }

    /**
     * Whether it runs with TLS and a login. It then has a {@link #baseline}, which runs without.
     */
    default boolean isSecured() {
        return false;
    }

    default boolean runsOn(DataSet data) {
        return true;
    }

    /** The share of the rows that a warm-up turn takes. With 0 there is no warm-up. */
    default double warmUpShare() {
        return 1;
    }
}
