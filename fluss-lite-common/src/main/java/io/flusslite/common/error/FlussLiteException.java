package io.flusslite.common.error;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Locale;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** Every failure that fluss-lite reports. The message names the cause and, if any, the fix. */
public final class FlussLiteException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final ErrorCode code;

    public FlussLiteException(ErrorCode code, String message) {
        this(code, message, null);
    }

    public FlussLiteException(ErrorCode code, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.code = code;
    }

    /** An exception whose message is {@code template} formatted with the arguments. */
    public static FlussLiteException of(
            ErrorCode code, String template, @Nullable Object... arguments) {
        return new FlussLiteException(code, String.format(Locale.ROOT, template, arguments));
    }

    /** An {@link ErrorCode#INVALID_ARGUMENT}. */
    public static FlussLiteException invalid(String template, @Nullable Object... arguments) {
        return of(ErrorCode.INVALID_ARGUMENT, template, arguments);
    }

    /** The failure behind a future's wrappers. Anything unforeseen counts as a bug. */
    public static FlussLiteException from(Throwable failure) {
        Throwable cause = failure;
        while ((cause instanceof CompletionException || cause instanceof ExecutionException)
                && cause.getCause() != null) {
            cause = cause.getCause();
        }
        if (cause instanceof FlussLiteException known) {
            return known;
        }
        if (cause instanceof IOException || cause instanceof UncheckedIOException) {
            return new FlussLiteException(
                    ErrorCode.STORAGE,
                    "A file operation failed (%s). Check the disk's free space and permissions."
                            .formatted(cause instanceof IOException ? cause : cause.getCause()),
                    cause);
        }
        return new FlussLiteException(ErrorCode.INTERNAL, "Unexpected failure: " + cause, cause);
    }

    /** The same failure, its message led by what was being done. */
    public FlussLiteException during(String action) {
        return new FlussLiteException(code, action + ": " + getMessage(), getCause());
    }

    public ErrorCode code() {
        return code;
    }
}
