package io.flusslite.server.replication;

/** What a leader knows of one follower's run, in one epoch. */
final class Progress {
    private static final long UNKNOWN = -1;

    private long endOffset = UNKNOWN;
    private boolean fitToLead;

    /** The leader's end at the moment {@link #owedSinceMillis}. */
    private long owedOffset;

    private long owedSinceMillis;

    Progress(long leaderEndOffset, long nowMillis) {
        owedOffset = leaderEndOffset;
        owedSinceMillis = nowMillis;
    }

    boolean hasAsked() {
        return endOffset != UNKNOWN;
    }

    /** Below any offset until it has asked. */
    long endOffset() {
        return endOffset;
    }

    boolean isBehind() {
        return endOffset < owedOffset;
    }

    /** Whether it has failed for so long to reach an end that the leader once had. */
    boolean lags(long nowMillis, long maxLagMillis) {
        return isBehind() && nowMillis - owedSinceMillis > maxLagMillis;
    }

    boolean isFitToLead() {
        return fitToLead;
    }

    void onAsk(Ask ask) {
        endOffset = Math.max(endOffset, ask.end().offset());
        fitToLead = ask.fitToLead();
    }

    /** Sets the next end to reach, unless an earlier one is still owed. */
    void owe(long leaderEndOffset, long nowMillis) {
        if (!isBehind()) {
            owedOffset = leaderEndOffset;
            owedSinceMillis = nowMillis;
        }
    }
}
