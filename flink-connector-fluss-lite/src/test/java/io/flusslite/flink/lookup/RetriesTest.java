package io.flusslite.flink.lookup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class RetriesTest {
    @Test
    void onlyAFailureThatMayPassIsTriedAgainAndOnlySoOften() {
        assertThat(attempts(ErrorCode.UNAVAILABLE, 1)).isEqualTo(2);
        assertThat(attempts(ErrorCode.UNAVAILABLE, 0)).isEqualTo(1);
        assertThat(attempts(ErrorCode.TABLE_NOT_FOUND, 1)).isEqualTo(1);
    }

    private static int attempts(ErrorCode code, int maxRetries) {
        AtomicInteger attempts = new AtomicInteger();
        FlussLiteException failure = new FlussLiteException(code, "No.");
        assertThatThrownBy(
                        () ->
                                new Retries(maxRetries)
                                        .run(
                                                () -> {
                                                    attempts.incrementAndGet();
                                                    throw failure;
                                                }))
                .isSameAs(failure);
        return attempts.get();
    }
}
