package io.flusslite.server.log;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.batch.BatchDecoder;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.protocol.TransactionMessages;
import io.flusslite.server.replication.Epochs;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What the batches of a log add up to. It is stored with each segment and snapshot, so that
 * recovery can start there, and it depends on the batches alone, not on any clock.
 */
public final class BucketState {
    public static final int VERSION = 1;

    static final int MAX_WRITERS = 10_000;
    static final Duration WRITER_EXPIRY = Duration.ofDays(1);

    /** A commit that was cut short can be taken up for as long as its rows are staged. */
    static final Duration COMMITTER_EXPIRY = TransactionMessages.MAX_STAGING_TTL.multipliedBy(2);

    private static final int MAX_EPOCHS = 1_024;
    private static final BatchDecoder KINDS = new BatchDecoder(List.of());

    /** The stored form. */
    public record Saved(
            long endOffset,
            long commitTimeMillis,
            long rowCount,
            List<Epochs.Start> epochs,
            List<WriterMark> writers) {
        /** The state of a log that begins at {@code offset} with no past. */
        public static Saved blank(long offset) {
            return new Saved(offset, 0, 0, List.of(), List.of());
        }
    }

    /** How many of a writer's rows the log has, and when the last came. */
    public record WriterMark(long id, long sequence, long commitTimeMillis) {}

    private final List<Epochs.Start> epochs;

    /** The longest silent first. */
    private final Map<Long, WriterMark> writers = new LinkedHashMap<>();

    /** Likewise for writers of transactions, whom the others must not crowd out. */
    private final Map<Long, WriterMark> committers = new LinkedHashMap<>();

    private long endOffset;
    private long commitTimeMillis;
    private long rowCount;

    BucketState(Saved saved) {
        endOffset = saved.endOffset();
        commitTimeMillis = saved.commitTimeMillis();
        rowCount = saved.rowCount();
        epochs = new ArrayList<>(saved.epochs());
        saved.writers().forEach(writer -> marksOf(writer.id()).put(writer.id(), writer));
    }

    public Saved save() {
        return new Saved(
                endOffset,
                commitTimeMillis,
                rowCount,
                List.copyOf(epochs),
                Stream.concat(writers.values().stream(), committers.values().stream()).toList());
    }

    public long endOffset() {
        return endOffset;
    }

    /** The rows that the log's changes leave, committed or not. */
    public long rowCount() {
        return rowCount;
    }

    /** A view that holds until the next batch. */
    public Epochs epochs() {
        return new Epochs(Collections.unmodifiableList(epochs), endOffset);
    }

    /** The commit time for a batch written now. It never falls, whatever the clock does. */
    public long nextCommitTime(long nowMillis) {
        return Math.max(commitTimeMillis, nowMillis);
    }

    /**
     * How many rows at the front of an incoming batch the log has already. A gap is no error: rows
     * that changed nothing leave no batch, and a writer sends nothing after a batch that failed.
     */
    public int rowsAlreadyWritten(Batch incoming) {
        WriterMark writer = marksOf(incoming.writerId()).get(incoming.writerId());
        long missing = writer == null ? Long.MAX_VALUE : incoming.sequence() - writer.sequence();
        return incoming.rowCount() - (int) Math.max(0, Math.min(missing, incoming.rowCount()));
    }

    /** The sequence of a writer's last batch; 0 if it is unknown. */
    public long sequenceOf(long writerId) {
        WriterMark writer = writers.get(writerId);
        return writer == null ? 0 : writer.sequence();
    }

    /** Whether the log has a record just below {@code offset}, written under {@code epoch}. */
    public boolean contains(long offset, int epoch) {
        for (int i = epochs.size() - 1; i >= 0 && offset <= endOffset; i--) {
            if (epochs.get(i).startOffset() < offset) {
                return epochs.get(i).epoch() == epoch;
            }
        }
        return false;
    }

    /**
     * Takes in the log's next batch. It refuses no sound one, so replay accepts what the leader
     * did.
     */
    void add(Batch batch) {
        rowCount += rowsAdded(batch); // First, so that kinds that cannot be decoded change nothing.
        endOffset = batch.endOffset();
        commitTimeMillis = batch.commitTimeMillis();
        if (epochs.isEmpty() || epochs.get(epochs.size() - 1).epoch() != batch.leaderEpoch()) {
            epochs.add(new Epochs.Start(batch.leaderEpoch(), batch.baseOffset()));
            epochs.subList(0, Math.max(0, epochs.size() - MAX_EPOCHS)).clear();
        }
        long id = batch.writerId();
        Map<Long, WriterMark> marks = marksOf(id);
        marks.remove(id);
        marks.put(id, new WriterMark(id, batch.sequence(), commitTimeMillis));
        long expiredBefore =
                commitTimeMillis
                        - (Batch.isTransactional(id) ? COMMITTER_EXPIRY : WRITER_EXPIRY).toMillis();
        Iterator<WriterMark> oldest = marks.values().iterator();
        while (oldest.next().commitTimeMillis() < expiredBefore || marks.size() > MAX_WRITERS) {
            oldest.remove(); // It stops at the latest, which is never expired.
        }
    }

    /** By how much a batch changes {@link #rowCount}. It needs none of the columns. */
    public static int rowsAdded(Batch batch) {
        if (!batch.hasKinds()) {
            return batch.rowCount();
        }
        RowBatch kinds = KINDS.decode(batch);
        int added = 0;
        for (int row = 0; row < kinds.size(); row++) {
            // An update counts for nothing, whether or not the log has its -U.
            added +=
                    switch (kinds.kind(row)) {
                        case INSERT -> 1;
                        case DELETE -> -1;
                        case UPDATE_BEFORE, UPDATE_AFTER -> 0;
                    };
        }
        return added;
    }

    private Map<Long, WriterMark> marksOf(long writerId) {
        return Batch.isTransactional(writerId) ? committers : writers;
    }
}
