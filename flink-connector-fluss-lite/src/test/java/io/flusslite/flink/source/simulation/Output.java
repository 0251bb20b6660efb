package io.flusslite.flink.source.simulation;

import io.flusslite.common.table.BucketId;
import io.flusslite.flink.source.TestTables.Change;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.LongStream;

/** What a job has emitted of one bucket, as a sink that rolls back with it would see it (P1). */
final class Output {
    private final BucketId bucket;
    private final Map<Long, Long> rows = new TreeMap<>();
    private final Set<Long> beingUpdated = new TreeSet<>();
    private long nextOffset;

    /** Whether a record of the log has been emitted. */
    boolean sawLog;

    /** Set by {@link Fault#CLEAR_FINISHED_ON_NOTIFICATION}, and kept with the state. */
    boolean finishCleared;

    Output(BucketId bucket, long firstOffset) {
        this.bucket = bucket;
        nextOffset = firstOffset;
    }

    Output copy() {
        Output copy = new Output(bucket, nextOffset);
        copy.rows.putAll(rows);
        copy.beingUpdated.addAll(beingUpdated);
        copy.sawLog = sawLog;
        copy.finishCleared = finishCleared;
        return copy;
    }

    /** Takes a log table's record, whose value is its offset. */
    void append(Change record) {
        if (record.value() != nextOffset++) {
            throw new Broken("P1: %s emitted %s in place of %d", bucket, record, nextOffset - 1);
        }
    }

    void skip(long lostRecords) {
        nextOffset += lostRecords;
    }

    void apply(Change change) {
        long key = change.key();
        boolean valid =
                switch (change.kind()) {
                    case INSERT ->
                            !beingUpdated.contains(key) && rows.put(key, change.value()) == null;
                    case UPDATE_BEFORE -> rows.remove(key, change.value()) && beingUpdated.add(key);
                    case UPDATE_AFTER ->
                            beingUpdated.remove(key) && rows.put(key, change.value()) == null;
                    case DELETE -> rows.remove(key, change.value());
                };
        if (!valid) {
            throw new Broken("P1: %s emitted %s onto %s", bucket, change, rows);
        }
    }

    /** Requires that each key is as it was at some offset from {@code fromOffset} on. */
    void requireAsOf(SimServer server, long fromOffset) {
        int end = server.log(bucket).size();
        Set<Long> unexplained = new TreeSet<>();
        if (server.isKeyed()) {
            LongStream.range(0, SimServer.KEYS).forEach(unexplained::add);
            for (long offset = fromOffset; offset <= end && !unexplained.isEmpty(); offset++) {
                Map<Long, Long> then = server.rowsAt(bucket, offset);
                unexplained.removeIf(key -> Objects.equals(rows.get(key), then.get(key)));
            }
        } else if (nextOffset < fromOffset) {
            throw new Broken("P1: %s stopped at offset %d of %d", bucket, nextOffset, fromOffset);
        }
        if (!unexplained.isEmpty()) {
            throw new Broken("P1: %s ends as %s, not %s", bucket, rows, server.rowsAt(bucket, end));
        }
    }
}
