package io.flusslite.server.rpc;

import io.flusslite.common.protocol.Wire;

/** Bounds the memory of all requests that are being received or handled. */
final class RequestBudget {
    /** Charged for each request beyond its bytes, so that tiny ones are bounded too. */
    private static final int OVERHEAD_BYTES = 1 << 10;

    private final long limitBytes;
    private long usedBytes;

    RequestBudget(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    /** A request that is alone is always admitted, so that none is too large ever to be. */
    synchronized boolean tryAdmit(Wire frame) {
        if (usedBytes > 0 && usedBytes + cost(frame) > limitBytes) {
            return false;
        }
        usedBytes += cost(frame);
        return true;
    }

    synchronized void release(Wire frame) {
        usedBytes -= cost(frame);
    }

    private static long cost(Wire frame) {
        return (long) frame.messageBytes() + frame.payloadBytes() + OVERHEAD_BYTES;
    }
}
