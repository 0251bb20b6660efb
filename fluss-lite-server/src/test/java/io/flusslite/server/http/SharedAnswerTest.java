package io.flusslite.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class SharedAnswerTest {
    private final List<CompletableFuture<String>> questions = new ArrayList<>();
    private final AtomicLong clockMillis = new AtomicLong();
    private final SharedAnswer<String> shared = new SharedAnswer<>(this::ask, clockMillis::get);

    @Test
    void callersShareAQuestionThatIsUnderWayAndAQuickAnswerIsNotKept() {
        List<CompletableFuture<String>> callers = List.of(shared.get(), shared.get());
        questions.get(0).complete("first");

        assertThat(callers)
                .extracting(caller -> caller.getNow("none"))
                .containsExactly("first", "first");
        assertThat(shared.get()).isNotDone();
    }

    @Test
    void aSlowAnswerIsKeptUntilItIsForgotten() {
        shared.get();
        clockMillis.set(Duration.ofHours(1).toMillis());
        questions.get(0).complete("slow");

        assertThat(shared.get()).isCompletedWithValue("slow");
        shared.forget();
        assertThat(shared.get()).isNotDone();
    }

    private CompletableFuture<String> ask() {
        questions.add(new CompletableFuture<>());
        return questions.get(questions.size() - 1);
    }
}
