package io.flusslite.flink.source.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Runs {@link Simulation} for many seeds. {@code -Dsimulation.seeds=N} sets how many, and {@code
 * -Dsimulation.seed=S} the first.
 */
class SimulationTest {
    private static final long FIRST_SEED = Long.getLong("simulation.seed", 0);
    private static final long SEEDS = Long.getLong("simulation.seeds", 2_000);
    private static final int SEEDS_TO_FIND_A_FAULT = 2_000;

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void keepsItsPromises() {
        for (long seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
            try {
                new Simulation(seed, Fault.NONE, new TreeMap<>()).run();
            } catch (Broken | RuntimeException e) {
                throw new AssertionError(
                        "Repeat with -Dsimulation.seed=%d -Dsimulation.seeds=1: %s"
                                .formatted(seed, e.getMessage()),
                        e);
            }
        }
    }

    @Test
    void meetsTheSituationsThatMatter() {
        Map<String, Integer> counts = new TreeMap<>();
        for (long seed = 0; seed < 500; seed++) {
            new Simulation(seed, Fault.NONE, counts).run();
        }
        assertThat(counts)
                .containsKeys(
                        "re-base with floors: 1",
                        "re-base with floors: 2",
                        "changelog gone",
                        "skip",
                        "dropped under a reader",
                        "lost request",
                        "lost answer",
                        "regional failover",
                        "global failover",
                        "stop with savepoint",
                        "restore");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    CLEAR_FINISHED_ON_NOTIFICATION | P3: the snapshot
                    ACKNOWLEDGE_FINISHES           | An event reached a finishing task
                    APPLY_OLDER_REPORTS            | P2: the snapshot
                    FINISH_ON_FIRST_LOG_RECORD     | P3: the snapshot
                    NO_REPLAY                      | P3: the snapshot
                    FORGET_FLOORS                  | P1
                    SHARE_ONE_RUN                  | P2
                    """)
    void catchesAFault(Fault fault, String brokenPromise) {
        Stream<String> failures =
                LongStream.range(0, SEEDS_TO_FIND_A_FAULT)
                        .mapToObj(seed -> new Simulation(seed, fault, new TreeMap<>()))
                        .map(simulation -> catchThrowable(simulation::run))
                        .filter(Broken.class::isInstance)
                        .map(Throwable::getMessage);

        assertThat(failures.filter(message -> message.startsWith(brokenPromise)).findFirst())
                .isPresent();
    }
}
