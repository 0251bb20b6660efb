package io.flusslite.common.error;

import io.flusslite.common.api.Internal;
import io.flusslite.common.api.PublicApi;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.Locale;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Every failure that fluss-lite reports. The message names the cause and, if any, the fix. */
@PublicApi
public final class FlussLiteException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private static final String CANNOT_READ = "Cannot read ";

    /** The JDK has no type for these faults, only the system's words. */
    private static final Pattern DISK_FAULT =
            Pattern.compile(
                    "No space left|Disk quota exceeded|Read-only file system|Permission denied");

    private final ErrorCode code;

    public FlussLiteException(ErrorCode code, String message) {
        this(code, message, null);
    }

    public FlussLiteException(ErrorCode code, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.code = code;
    }

    /** An exception whose message is {@code template} formatted with the arguments. */
    @Internal
    public static FlussLiteException of(
            ErrorCode code, String template, @Nullable Object... arguments) {
        return new FlussLiteException(code, String.format(Locale.ROOT, template, arguments));
    }

    /** An {@link ErrorCode#INVALID_ARGUMENT}. */
    @Internal
    public static FlussLiteException invalid(String template, @Nullable Object... arguments) {
        return of(ErrorCode.INVALID_ARGUMENT, template, arguments);
    }

    /** The failure behind a future's wrappers. Anything unforeseen counts as a bug. */
    @Internal
    public static FlussLiteException from(Throwable failure) {
        Throwable cause = failure;
        while ((cause instanceof CompletionException || cause instanceof ExecutionException)
                && cause.getCause() != null) {
            cause = cause.getCause();
        }
        if (cause instanceof FlussLiteException known) {
            return known;
        }
        Throwable unwrapped = cause instanceof UncheckedIOException ? cause.getCause() : cause;
        if (unwrapped instanceof IOException io) {
            return new FlussLiteException(ErrorCode.STORAGE, describe(io), cause);
        }
        return new FlussLiteException(ErrorCode.INTERNAL, "Unexpected failure: " + cause, cause);
    }

    private static String describe(IOException failure) {
        if (failure instanceof NoSuchFileException missing) {
            return "The file %s is missing. Restore it, or correct its path."
                    .formatted(missing.getFile());
        }
        String words = failure.getMessage();
        if (failure instanceof AccessDeniedException
                || (words != null && DISK_FAULT.matcher(words).find())) {
            return "A file operation failed (%s). Check the disk's free space and permissions."
                    .formatted(failure);
        }
        // A plain one, such as a remote store's, says all in its message.
        return words != null && failure.getClass() == IOException.class
                ? "A storage operation failed: " + words
                : "A storage operation failed (%s).".formatted(failure);
    }

    /** The same failure, led by what was being done. Layers of readers say "Cannot read" once. */
    @Internal
    public FlussLiteException during(String action) {
        String reason = String.valueOf(getMessage());
        if (action.startsWith(CANNOT_READ) && reason.startsWith(CANNOT_READ)) {
            if (reason.contains(action.substring(CANNOT_READ.length() - 1) + " ")) {
                return this;
            }
            reason = reason.substring(CANNOT_READ.length());
        }
        return new FlussLiteException(code, action + ": " + reason, getCause());
    }

    /**
     * For a failure to read what was stored: a value that would be refused as an argument is damage
     * there.
     */
    @Internal
    public FlussLiteException asDamageTo(String what) {
        return code == ErrorCode.CORRUPT || code == ErrorCode.INCOMPATIBLE
                ? this
                : new FlussLiteException(
                        ErrorCode.CORRUPT, what + " is damaged: " + getMessage(), this);
    }

    /** The message, for one who has flags and none of the client's options. */
    @Internal
    public String inCommandLineTerms() {
        return CommandLineTerms.of(String.valueOf(getMessage()));
    }

    public ErrorCode code() {
        return code;
    }
}
