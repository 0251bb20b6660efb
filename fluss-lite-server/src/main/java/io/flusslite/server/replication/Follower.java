package io.flusslite.server.replication;

/**
 * A follower's view of one bucket in one epoch. It cuts its log only where the leader's epochs say
 * that the two differ, never at its high watermark, which may be behind what was acknowledged.
 */
public final class Follower {
    private final int epoch;
    private long highWatermark;
    private boolean reconciled;

    /** {@code highWatermark} is an offset below which the local log is known to be committed. */
    public Follower(int epoch, long highWatermark) {
        this.epoch = epoch;
        this.highWatermark = highWatermark;
    }

    public long highWatermark() {
        return highWatermark;
    }

    /** The next ask, for a log that is durable to its end. */
    public Ask ask(Epochs log, boolean fitToLead) {
        return new Ask(epoch, log.end(), highWatermark, reconciled, fitToLead);
    }

    /** The leader has confirmed the log, and what it sent has been appended. */
    public void onContinued(long endOffset, long leaderHighWatermark) {
        reconciled = true;
        highWatermark = Math.max(highWatermark, Math.min(endOffset, leaderHighWatermark));
    }

    /** Returns the offset from which the log must be cut off. The next ask may find more. */
    public long onDiverged(Epochs log, LogEnd leaders) {
        long kept = Math.min(leaders.offset(), log.endOf(leaders.epoch()).offset());
        reconciled = false;
        highWatermark = Math.min(highWatermark, kept);
        return kept;
    }

    /** The log has been begun anew from a committed state. */
    public void onRestarted(long offset) {
        reconciled = false;
        highWatermark = offset;
    }
}
