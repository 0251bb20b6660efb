package io.flusslite.server.access;

/**
 * How many more wrong passwords one address may try for one user: a burst, and then one a second.
 */
public record Throttle(long freeAtMillis) {
    public static final Throttle FRESH = new Throttle(Long.MIN_VALUE);
    static final int BURST = 20;
    private static final long MILLIS_FOR_TRY = 1_000;

    public boolean allows(long nowMillis) {
        return freeAtMillis <= nowMillis + (BURST - 1) * MILLIS_FOR_TRY;
    }

    public Throttle afterFailure(long nowMillis) {
        return new Throttle(Math.max(freeAtMillis, nowMillis) + MILLIS_FOR_TRY);
    }
}
