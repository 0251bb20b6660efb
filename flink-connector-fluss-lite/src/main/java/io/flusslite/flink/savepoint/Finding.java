package io.flusslite.flink.savepoint;

import static io.flusslite.common.protocol.SavepointMessages.NEVER_MILLIS;

import io.flusslite.common.protocol.SavepointMessages;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;

/**
 * A verdict, and how long it holds at least. A time that equals that of the check promises nothing,
 * and {@link SavepointMessages#NEVER_MILLIS} is no limit.
 *
 * @param asItIsUntilMillis present if it restores as it is
 * @param restorableUntilMillis present if it restores in either way
 */
public record Finding(
        Verdict verdict,
        Reason reason,
        OptionalLong asItIsUntilMillis,
        OptionalLong restorableUntilMillis) {
    /** By verdict, and then by which ends sooner. */
    public static final Comparator<Finding> WORST_FIRST =
            Comparator.comparing(Finding::verdict)
                    .reversed()
                    .thenComparingLong(finding -> finding.restorableUntilMillis().orElse(0))
                    .thenComparingLong(finding -> finding.asItIsUntilMillis().orElse(0));

    /** A finding that time does not change. */
    static Finding of(Reason reason) {
        return of(reason, NEVER_MILLIS, NEVER_MILLIS);
    }

    /** Keeps only the times that the reason's verdict has. */
    static Finding of(Reason reason, long asItIsUntilMillis, long restorableUntilMillis) {
        Verdict verdict = reason.verdict();
        return new Finding(
                verdict,
                reason,
                verdict == Verdict.AS_IT_IS
                        ? OptionalLong.of(asItIsUntilMillis)
                        : OptionalLong.empty(),
                verdict == Verdict.CANNOT
                        ? OptionalLong.empty()
                        : OptionalLong.of(restorableUntilMillis));
    }

    /** The worst verdict of one or more parts, and the earliest of their times. */
    static Finding ofAll(List<Finding> parts) {
        return of(
                Collections.min(parts, WORST_FIRST).reason(),
                earliest(parts, Finding::asItIsUntilMillis),
                earliest(parts, Finding::restorableUntilMillis));
    }

    private static long earliest(List<Finding> parts, Function<Finding, OptionalLong> time) {
        return parts.stream()
                .map(time)
                .flatMapToLong(OptionalLong::stream)
                .min()
                .orElse(NEVER_MILLIS);
    }
}
