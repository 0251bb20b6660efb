package io.flusslite.flink.sink;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HeldRowsTest {
    private final HeldRows<String> held = new HeldRows<>();

    @Test
    void aRowWaitsItsWholeTicksAndIsReleasedOnce() {
        held.hold("slow", "restored", 3);
        held.hold("quick", "new", 1);

        assertThat(held.tick()).as("the first tick may come at once").isEmpty();
        assertThat(held.tick()).containsExactly("new");
        assertThat(held.tick()).isEmpty();
        assertThat(held.tick()).containsExactly("restored");
        assertThat(held.isEmpty()).isTrue();
    }

    @Test
    void aLaterRowSupersedesOnlyItsOwnKey() {
        held.hold("a", "a1", 1);
        held.hold("b", "b1", 1);
        held.hold("c", "c1", 1);
        held.supersede("b");
        held.hold("a", "a2", 1);

        assertThat(held.rows()).containsExactly("c1", "a2");
        assertThat(held.releaseAll()).containsExactly("c1", "a2");
        assertThat(held.rows()).isEmpty();
    }

    @Test
    void theOldestMakesRoom() {
        for (int i = 0; i < HeldRows.MAX_ROWS; i++) {
            assertThat(held.hold("k" + i, "row " + i, 1)).isEmpty();
        }

        assertThat(held.hold("one more", "last", 1)).contains("row 0");
        assertThat(held.rows()).hasSize(HeldRows.MAX_ROWS).endsWith("last");
    }
}
