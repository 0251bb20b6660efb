package io.flusslite.server.rpc;

/**
 * Finds that something is owed and does not move. It counts looks and not time, so a pause of the
 * server itself is not held against a client.
 */
final class StallWatch {
    static final int LOOKS_FOR_TIMEOUT = 4;

    private long lastProgress;
    private int looks;

    /** {@code progress} is any number that changes when one thing that was owed is done. */
    boolean hasStalled(boolean isOwed, long progress) {
        looks = !isOwed ? 0 : progress == lastProgress ? looks + 1 : 1;
        lastProgress = progress;
        return looks > LOOKS_FOR_TIMEOUT;
    }
}
