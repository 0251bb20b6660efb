package io.flusslite.server.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.EnumMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** docs/simulation.md says what is modelled, and how to run more seeds. */
class SimulationTest {
    private static final long FIRST_SEED = Long.getLong("simulation.first", 1);
    private static final int SEEDS = Integer.getInteger("simulation.seeds", 500);

    /** Fewer are a replay, and need not reach everything. */
    private static final int SEEDS_FOR_COVERAGE = 500;

    private static final int SEEDS_TO_FIND_A_FLAW = 3_000;

    @Test
    void everyInvariantHoldsInRunsThatReachEveryKindOfEvent() {
        Map<Event, Long> counts = new EnumMap<>(Event.class);
        for (long seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
            Simulation.of(seed).run().forEach(note -> counts.merge(note.event(), 1L, Long::sum));
        }

        System.out.println(SEEDS + " seeds: " + counts);
        if (SEEDS >= SEEDS_FOR_COVERAGE) {
            assertThat(Event.values())
                    .allSatisfy(
                            event ->
                                    assertThat(counts.getOrDefault(event, 0L))
                                            .as("%s", event)
                                            .isGreaterThan(SEEDS / 20));
        }
    }

    @Test
    void aSeedReplaysItsRun() {
        assertThat(Simulation.of(7).run())
                .isEqualTo(Simulation.of(7).run())
                .isNotEqualTo(Simulation.of(8).run());
    }

    @ParameterizedTest
    @EnumSource
    void catchesAServerThat(Flaw flaw) {
        assertThatThrownBy(
                        () -> {
                            for (int seed = 1; seed <= SEEDS_TO_FIND_A_FLAW; seed++) {
                                Simulation.flawed(seed, flaw).run();
                            }
                        })
                .hasCauseInstanceOf(History.Violation.class)
                .hasMessageContainingAll("Seed ", flaw.breaks.name(), Event.LEADS.name());
    }
}
