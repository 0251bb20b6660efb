package io.flusslite.common;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Checks the one way in which fluss-lite fails. */
public final class Refusals {
    private Refusals() {}

    public static void assertRefused(ThrowingCallable action, ErrorCode code, String... words) {
        assertThatThrownBy(action)
                .isInstanceOfSatisfying(
                        FlussLiteException.class,
                        e -> assertThat(e.code()).as(e.getMessage()).isEqualTo(code))
                .hasMessageContainingAll(words);
    }

    public static void assertInvalid(ThrowingCallable action, String... words) {
        assertRefused(action, ErrorCode.INVALID_ARGUMENT, words);
    }
}
