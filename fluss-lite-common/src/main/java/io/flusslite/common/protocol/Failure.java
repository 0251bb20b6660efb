package io.flusslite.common.protocol;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;

/** An error as it travels, for a whole request or for one bucket of it. */
public record Failure(ErrorCode code, String message) {
    public static Failure of(Throwable failure) {
        FlussLiteException known = FlussLiteException.from(failure);
        return new Failure(known.code(), String.valueOf(known.getMessage()));
    }

    public FlussLiteException toException() {
        return new FlussLiteException(code, message);
    }
}
