package io.flusslite.flink.job;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.util.Set;
import org.apache.flink.runtime.execution.SuppressRestartsException;

/** Keeps a job from restarting, again and again, into a failure that no restart can cure. */
public final class JobFailures {
    private static final Set<ErrorCode> LASTING =
            Set.of(
                    ErrorCode.TABLE_NOT_FOUND,
                    ErrorCode.OFFSET_OUT_OF_RANGE,
                    ErrorCode.STAGED_ROWS_LOST,
                    ErrorCode.INVALID_ARGUMENT,
                    ErrorCode.UNAUTHENTICATED,
                    ErrorCode.FORBIDDEN,
                    ErrorCode.UNSUPPORTED,
                    ErrorCode.INCOMPATIBLE);

    private JobFailures() {}

    /** What to throw: something that forbids restarts, if the failure is of a lasting kind. */
    public static RuntimeException of(FlussLiteException failure) {
        return LASTING.contains(failure.code()) ? forGood(failure) : failure;
    }

    /** The same for a failure to convert or check a row, which a restart would only replay. */
    public static RuntimeException ofRow(FlussLiteException failure) {
        return failure.code() == ErrorCode.LIMIT_EXCEEDED ? forGood(failure) : of(failure);
    }

    /** The causes are left out, since Flink sees the ban only if all of it can be serialized. */
    public static RuntimeException forGood(FlussLiteException failure) {
        FlussLiteException bare =
                new FlussLiteException(failure.code(), String.valueOf(failure.getMessage()));
        bare.setStackTrace(failure.getStackTrace());
        return new SuppressRestartsException(bare);
    }
}
