package io.flusslite.common.protocol;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;

/** An error as it travels, for a whole request or for one bucket of it. */
public record Failure(ErrorCode code, String message) {
    /** A message may repeat what a caller sent. Its start has the cause, and its end the fix. */
    private static final int KEPT_CHARS_AT_EACH_END = 2_000;

    public static Failure of(Throwable failure) {
        FlussLiteException known = FlussLiteException.from(failure);
        String message = String.valueOf(known.getMessage());
        int tail = message.length() - KEPT_CHARS_AT_EACH_END;
        return new Failure(
                known.code(),
                tail <= KEPT_CHARS_AT_EACH_END
                        ? message
                        : message.substring(0, KEPT_CHARS_AT_EACH_END)
                                + " ... "
                                + message.substring(tail));
    }

    public FlussLiteException toException() {
        return new FlussLiteException(code, message);
    }
}
