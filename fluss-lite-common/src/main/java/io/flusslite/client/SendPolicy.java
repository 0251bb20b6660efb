package io.flusslite.client;

/**
 * Decides how long a writer's rows wait for company. It weighs latency against the cost of small
 * batches, and has no clock or thread of its own.
 */
final class SendPolicy {
    /** Load is this many rows within one window: 10,000 a second. */
    static final int LOAD_ROWS = 500;

    static final long WINDOW_NANOS = 50_000_000;

    /** When to send rows that do not fill a batch. None waits past the batch timeout. */
    enum Moment {
        /** As soon as nothing is unacknowledged, which is at once for an idle writer. */
        WHEN_IDLE,
        AT_TIMEOUT
    }

    private long windowStart;
    private long windowRows;
    private long loadedUntil;

    SendPolicy(long nowNanos) {
        windowStart = nowNanos;
        loadedUntil = nowNanos;
    }

    /** The moment for the rows that begin to gather now. */
    Moment momentAt(long nowNanos) {
        return nowNanos - loadedUntil < 0 ? Moment.AT_TIMEOUT : Moment.WHEN_IDLE;
    }

    void sealed(int rows, long nowNanos) {
        if (nowNanos - windowStart > WINDOW_NANOS) {
            windowStart = nowNanos;
            windowRows = 0;
        }
        windowRows += rows;
        if (windowRows >= LOAD_ROWS) {
            loadedUntil = nowNanos + WINDOW_NANOS;
        }
    }
}
