package io.flusslite.flink.source.enumerator;

import io.flusslite.common.admin.LeaseId;
import java.util.OptionalLong;

/**
 * The lease that one enumerator takes.
 *
 * @param durationMillis absent for the server's default
 */
public record LeaseTerms(LeaseId id, String owner, OptionalLong durationMillis) {
    private static final long LONGEST_RENEWAL_INTERVAL_MILLIS = 60_000;

    /** Often enough that two renewals in a row may fail. */
    public static long renewalIntervalMillis(long durationMillis) {
        return Math.min(durationMillis / 3, LONGEST_RENEWAL_INTERVAL_MILLIS);
    }
}
