package io.flusslite.flink.table;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;

/** The one refusal of SQL that this version does not run. */
public final class Unsupported {
    private Unsupported() {}

    /** An error that names the feature, and then says what to do without it. */
    public static FlussLiteException feature(String feature, String instead) {
        return FlussLiteException.of(
                ErrorCode.UNSUPPORTED,
                "%s is not supported by this version of fluss-lite. %s",
                feature,
                instead);
    }
}
