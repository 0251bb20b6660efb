package io.flusslite.testkit.junit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class PoolTest {
    private final List<String> ended = new ArrayList<>();
    private final AtomicInteger starts = new AtomicInteger();
    private final Pool<String, String> pool =
            new Pool<>(key -> key + starts.incrementAndGet(), ended::add);

    @Test
    void aThingIsLentToOneAtATimeAndOnlyForItsKey() {
        assertThat(List.of(pool.take("a"), pool.take("a"))).containsExactly("a1", "a2");
        pool.release("a", "a1", true);
        pool.release("a", "a2", false);

        assertThat(List.of(pool.take("b"), pool.take("a"), pool.take("a")))
                .containsExactly("b3", "a1", "a4");
        assertThat(ended).containsExactly("a2");
    }

    @Test
    void theLongestIdleIsEndedBeyondTheLimitAndTheRestAtTheEnd() {
        List.of("a", "b", "c", "d", "e").forEach(key -> pool.release(key, pool.take(key), true));
        assertThat(ended).containsExactly("a1");

        pool.close();
        assertThat(ended).containsExactlyInAnyOrder("a1", "b2", "c3", "d4", "e5");
    }
}
