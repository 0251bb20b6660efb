package io.flusslite.e2e.faults;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.LongStream;

/**
 * Checks what readers saw of one table against what was written, as it happens and in bounded
 * memory. The log is read twice: live, and then finally, when all faults are over. Thread-safe.
 */
final class History {
    private static final int MAX_ANOMALIES = 20;

    private final String table;
    private final Writes writes;
    private final Reading live;
    private final Reading last;
    private final Set<Integer> rewrittenBuckets = new HashSet<>();
    private final List<Anomaly> anomalies = new ArrayList<>();

    History(String table, Writes writes) {
        this.table = table;
        this.writes = writes;
        live = new Reading("The live read of " + table, writes, this::report);
        last = new Reading("The final log of " + table, writes, this::report);
    }

    /** The first that were found. */
    synchronized List<Anomaly> anomalies() {
        return List.copyOf(anomalies);
    }

    synchronized void readLive(int bucket, long offset, Change change) {
        live.add(bucket, offset, change);
    }

    /** Whether the live read has come to so many steps of each key. */
    synchronized boolean hasReadLive(long[] steps) {
        return live.hasReached(steps);
    }

    /** Call it only after the last {@link #readLive}. */
    synchronized void readFinally(int bucket, long offset, Change change) {
        last.add(bucket, offset, change);
        Trail seen = live.trail(bucket);
        if (seen.contradicts(last.trail(bucket))) {
            reportRewritten(bucket, seen.markBefore(offset + 1), offset + 1);
        }
    }

    /** The final log has been read to its end. */
    synchronized void finish() {
        last.finish();
        for (int bucket : live.buckets()) {
            if (last.trail(bucket).endOffset() < live.trail(bucket).endOffset()) {
                reportRewritten(
                        bucket, last.trail(bucket).endOffset(), live.trail(bucket).endOffset());
            }
        }
    }

    /**
     * A lookup has been answered.
     *
     * @param acknowledged how many of the key's steps were acknowledged before it began
     * @param step that of the row, if there was one
     */
    synchronized void lookedUp(String where, int key, long acknowledged, OptionalLong step) {
        long begun = writes.begun(key);
        boolean fresh =
                step.isPresent()
                        ? step.getAsLong() >= acknowledged - 1
                        : LongStream.range(acknowledged - 1, begun).anyMatch(writes::deletes);
        boolean written = step.stream().allMatch(row -> row < begun && !writes.deletes(row));
        if (!fresh || !written) {
            report(
                    new Anomaly(
                            written ? Anomaly.Kind.STALE_LOOKUP : Anomaly.Kind.NEVER_WRITTEN,
                            "A lookup of key %d of %s %s found %s. Step %d was acknowledged before it, and %d is the last that was sent."
                                    .formatted(
                                            key,
                                            table,
                                            where,
                                            step.isPresent()
                                                    ? "step " + step.getAsLong()
                                                    : "no row",
                                            acknowledged - 1,
                                            begun - 1)));
        }
    }

    private void reportRewritten(int bucket, long from, long to) {
        if (rewrittenBuckets.add(bucket)) {
            report(
                    new Anomaly(
                            Anomaly.Kind.REWRITTEN,
                            "In [%d,%d) of bucket %d of %s, the final log is not what was read live."
                                    .formatted(from, to, bucket, table)));
        }
    }

    private void report(Anomaly anomaly) {
        if (anomalies.size() < MAX_ANOMALIES) {
            anomalies.add(anomaly);
        }
    }
}
