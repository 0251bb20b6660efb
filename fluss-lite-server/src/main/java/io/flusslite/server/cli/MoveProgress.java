package io.flusslite.server.cli;

import io.flusslite.common.admin.ClusterStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Decides what to tell an operator who waits for buckets to move. It is given the time. */
final class MoveProgress {
    private static final Duration STALL = Duration.ofSeconds(15);

    private String counts = "";
    private List<String> advice = List.of();
    private int fewestLeft = Integer.MAX_VALUE;
    private Duration advancedAt = Duration.ZERO;
    private boolean explained;

    /** The lines that say what is new. */
    List<String> observe(ClusterStatus status, Duration elapsed) {
        List<String> lines = new ArrayList<>();
        if (!ClusterReport.counts(status).equals(counts)) {
            counts = ClusterReport.counts(status);
            lines.add(
                    String.format(
                            Locale.ROOT,
                            "%2d:%02d  %s",
                            elapsed.toMinutes(),
                            elapsed.toSecondsPart(),
                            counts));
        }
        int left = ClusterReport.unsettled(status);
        if (left > 0 && !ClusterReport.advice(status).equals(advice)) {
            advice = ClusterReport.advice(status);
            lines.addAll(advice);
        }
        // Only a new low is progress, so that a replica which comes and goes cannot hide a stall.
        if (left < fewestLeft) {
            fewestLeft = left;
            advancedAt = elapsed;
            explained = false;
        } else if (!explained && stalledFor(elapsed).compareTo(STALL) >= 0) {
            explained = true;
            lines.add(
                    "No bucket has finished for %d s. %s"
                            .formatted(STALL.toSeconds(), obstacle(status))
                            .strip());
        }
        return lines;
    }

    Duration stalledFor(Duration elapsed) {
        return elapsed.minus(advancedAt);
    }

    /** What the worst of the buckets waits for. */
    static String obstacle(ClusterStatus status) {
        return status.troubles().stream()
                .findFirst()
                .map(
                        bucket ->
                                "First in line, %s waits for %s."
                                        .formatted(
                                                bucket.bucket().describe(bucket.table()),
                                                ClusterReport.waitsFor(bucket, status)))
                .orElse("");
    }
}
