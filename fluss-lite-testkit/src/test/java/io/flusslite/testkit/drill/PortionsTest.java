package io.flusslite.testkit.drill;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PortionsTest {
    @Test
    void thePortionsAreTheChangesInOrderAndLeaveSomeForLater() {
        Random random = new Random(1);
        for (int size = 0; size < 200; size++) {
            Portions portions = Portions.of(random);
            List<Integer> changes = IntStream.range(0, size).boxed().toList();

            assertThat(
                            IntStream.rangeClosed(0, Portions.LAST)
                                    .boxed()
                                    .flatMap(number -> portions.portion(changes, number).stream()))
                    .containsExactlyElementsOf(changes);
            if (size >= 3) {
                assertThat(portions.portion(changes, 0)).hasSizeGreaterThanOrEqualTo(2);
                assertThat(portions.portion(changes, 1)).isNotEmpty();
            }
        }
    }
}
