package io.flusslite.server.rpc;

import io.flusslite.common.protocol.Wire;

/**
 * Bounds the memory of all requests that are being received or handled. Those of other nodes have a
 * share of their own: a write keeps its memory until the followers' requests have committed it.
 */
final class RequestBudget {
    /** Charged for each request beyond its bytes, so that tiny ones are bounded too. */
    private static final int OVERHEAD_BYTES = 1 << 10;

    private static final int PEER_SHARE = 4;

    private final long limitBytes;
    private long clientBytes;
    private long peerBytes;

    RequestBudget(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    /** A request that is alone is always admitted, so that none is too large ever to be. */
    synchronized boolean tryAdmit(Wire frame) {
        long used = isFromPeer(frame) ? peerBytes : clientBytes;
        if (used > 0
                && used + cost(frame)
                        > (isFromPeer(frame) ? limitBytes / PEER_SHARE : limitBytes)) {
            return false;
        }
        charge(frame, cost(frame));
        return true;
    }

    synchronized void release(Wire frame) {
        charge(frame, -cost(frame));
    }

    private void charge(Wire frame, long bytes) {
        if (isFromPeer(frame)) {
            peerBytes += bytes;
        } else {
            clientBytes += bytes;
        }
    }

    private static boolean isFromPeer(Wire frame) {
        return frame.code() >= Routes.FIRST_PEER_API;
    }

    private static long cost(Wire frame) {
        return (long) frame.messageBytes() + frame.payloadBytes() + OVERHEAD_BYTES;
    }
}
