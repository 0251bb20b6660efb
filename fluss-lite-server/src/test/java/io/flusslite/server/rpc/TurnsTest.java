package io.flusslite.server.rpc;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TurnsTest {
    private final Queue<Runnable> pool = new ArrayDeque<>();
    private boolean isCongested;
    private final Turns turns = new Turns(2, () -> isCongested);

    @Test
    void onlyAFewAreInThePoolAndNoneStartsWhileResponsesAreUnread() {
        List<CompletableFuture<Integer>> results =
                IntStream.range(0, 5).mapToObj(i -> turns.supply(() -> i, pool::add)).toList();
        assertThat(pool).hasSize(2);

        isCongested = true;
        pool.remove().run();
        pool.remove().run();
        assertThat(pool).isEmpty();
        assertThat(results.get(1)).isCompletedWithValue(1);

        isCongested = false;
        turns.resume();
        assertThat(pool).hasSize(2);

        turns.close();
        assertThat(pool).hasSize(2);
        assertThat(results.get(4)).isCompletedExceptionally();
    }

    @Test
    void aLongQueueOfWorkThatEndsOrThrowsAtOnceNeedsNoStack() {
        isCongested = true;
        for (int i = 0; i < 20_000; i++) {
            turns.take(() -> CompletableFuture.completedFuture(0));
        }
        CompletableFuture<Integer> thrown =
                turns.take(() -> CompletableFuture.completedFuture(Integer.parseInt("x")));
        CompletableFuture<Integer> last = turns.take(() -> CompletableFuture.completedFuture(1));

        isCongested = false;
        turns.resume();

        assertThat(thrown).isCompletedExceptionally();
        assertThat(last).isCompletedWithValue(1);
    }
}
