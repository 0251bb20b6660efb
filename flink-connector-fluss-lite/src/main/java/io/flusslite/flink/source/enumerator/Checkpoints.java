package io.flusslite.flink.source.enumerator;

import io.flusslite.flink.source.state.Report;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.TreeMap;

/**
 * Holds back readers' reports until their checkpoint completes.
 *
 * <p>Only reports tagged with exactly that checkpoint count. An older one may come from a reader
 * that has rolled back since, and nothing is lost with it, because each report says everything.
 */
final class Checkpoints {
    /** Flink tells no outcome of a savepoint, so without a limit their reports would pile up. */
    private static final int MAX_OPEN = 100;

    /** The checkpoints that this run has snapshotted, and whose outcome it does not know. */
    private final NavigableMap<Long, List<Report>> open = new TreeMap<>();

    private OptionalLong lastCompleted = OptionalLong.empty();
    private boolean forgotAny;

    void onSnapshot(long checkpointId) {
        open.put(checkpointId, new ArrayList<>());
        if (open.size() > MAX_OPEN) {
            open.pollFirstEntry();
            forgotAny = true;
        }
    }

    /** The reports that apply now: this one if its checkpoint has just completed, or else none. */
    List<Report> onReport(Report report) {
        if (report.checkpointId().equals(lastCompleted)) {
            return List.of(report);
        }
        List<Report> waiting = open.get(report.checkpointId().orElseThrow());
        if (waiting != null) {
            waiting.add(report);
        }
        return List.of();
    }

    /** The reports that apply now. */
    List<Report> onComplete(long checkpointId) {
        List<Report> reports = open.get(checkpointId);
        if (reports == null) {
            return List.of();
        }
        open.headMap(checkpointId, true).clear();
        lastCompleted = OptionalLong.of(checkpointId);
        return reports;
    }

    void onAbort(long checkpointId) {
        open.remove(checkpointId);
    }

    /** The newest checkpoint that this run snapshotted and saw complete. */
    OptionalLong lastCompleted() {
        return lastCompleted;
    }

    /** False only if every checkpoint that this run snapshotted was aborted, or there was none. */
    boolean mayBeRestored() {
        return lastCompleted.isPresent() || !open.isEmpty() || forgotAny;
    }
}
