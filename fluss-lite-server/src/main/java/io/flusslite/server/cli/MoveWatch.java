package io.flusslite.server.cli;

import io.flusslite.client.Cluster;
import io.flusslite.common.admin.ClusterStatus;
import io.flusslite.common.config.Parsers;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Predicate;
import picocli.CommandLine;

/** Waits for buckets to move. The cluster moves them whether anyone waits or not. */
final class MoveWatch {
    private static final long FIRST_PAUSE_MILLIS = 50;
    private static final long MAX_PAUSE_MILLIS = 1_000;
    private static final String GOES_ON =
            "The moves go on, and `fluss-lite cluster status` shows them.";

    /** Reads a duration as options do. */
    static final class DurationText implements CommandLine.ITypeConverter<Duration> {
        @Override
        public Duration convert(String text) {
            try {
                return Parsers.duration(text);
            } catch (IllegalArgumentException e) {
                throw new CommandLine.TypeConversionException(
                        "'" + text + "' is no duration, such as 30s or 2h.");
            }
        }
    }

    @CommandLine.Option(names = "--no-wait", description = "Return once the moves have begun.")
    private boolean noWait;

    @CommandLine.Option(
            names = "--stall-timeout",
            paramLabel = "T",
            converter = DurationText.class,
            description =
                    "Stop waiting, with status 1, when no bucket has finished for this long. Default: 30min")
    private Duration stallTimeout = Duration.ofMinutes(30);

    /** The first status that meets the goal with every bucket healthy; none if told not to wait. */
    Optional<ClusterStatus> follow(Cluster cluster, Predicate<ClusterStatus> goal, Output output)
            throws InterruptedException {
        Predicate<ClusterStatus> done = goal.and(status -> ClusterReport.unsettled(status) == 0);
        ClusterStatus status = cluster.status();
        if (done.test(status)) {
            return Optional.of(status);
        }
        if (noWait) {
            output.tell(GOES_ON);
            return Optional.empty();
        }
        output.tell(
                "Waiting until every bucket is healthy. Ctrl-C ends the wait, but not the moves.");
        MoveProgress progress = new MoveProgress();
        long startNanos = System.nanoTime();
        for (long pause = FIRST_PAUSE_MILLIS; ; pause = Math.min(2 * pause, MAX_PAUSE_MILLIS)) {
            Duration elapsed = Duration.ofNanos(System.nanoTime() - startNanos);
            progress.observe(status, elapsed).forEach(output::tell);
            if (done.test(status)) {
                return Optional.of(status);
            }
            if (progress.stalledFor(elapsed).compareTo(stallTimeout) > 0) {
                throw FlussLiteException.of(
                        ErrorCode.UNAVAILABLE,
                        "No bucket has finished within --stall-timeout. %s %s",
                        MoveProgress.obstacle(status),
                        GOES_ON);
            }
            Thread.sleep(pause);
            status = cluster.status();
        }
    }
}
