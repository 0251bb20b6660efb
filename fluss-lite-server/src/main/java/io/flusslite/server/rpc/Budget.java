package io.flusslite.server.rpc;

import java.util.HashMap;
import java.util.Map;

/**
 * Memory that connections share. One connection gets half of it, or a single charge. One party,
 * which is a user or else an address, gets three quarters. The rest is for other parties, and for
 * connections that hold next to nothing. Thread-safe.
 */
final class Budget {
    static final int NEXT_TO_NOTHING_BYTES = 16 << 10;

    private final long limitBytes;
    private final Map<Object, Long> byParty = new HashMap<>();
    private long usedBytes;

    Budget(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    Share newShare(Object party) {
        return new Share(party);
    }

    /** One connection's part. */
    final class Share {
        private final Object party;
        private long heldBytes;

        private Share(Object party) {
            this.party = party;
        }

        /** A charge of nothing so far. */
        Charge newCharge() {
            return new Charge(this);
        }

        long heldBytes() {
            synchronized (Budget.this) {
                return heldBytes;
            }
        }
    }

    /** What one request or response holds. */
    final class Charge {
        private final Share share;
        private long bytes;

        private Charge(Share share) {
            this.share = share;
        }

        /** What it can grow to, once its party holds little else. */
        long maxBytes() {
            return limitBytes / 3 * 2;
        }

        boolean tryGrowTo(long wanted) {
            return tryGrowTo(wanted, limitBytes);
        }

        /** For bytes that may never come, so it leaves half of the budget alone. */
        boolean tryReserve(long wanted) {
            return tryGrowTo(wanted, limitBytes / 2);
        }

        void shrinkTo(long kept) {
            synchronized (Budget.this) {
                add(Math.min(0, kept - bytes));
            }
        }

        void release() {
            shrinkTo(0);
        }

        private boolean tryGrowTo(long wanted, long ceiling) {
            synchronized (Budget.this) {
                long more = Math.max(0, wanted - bytes);
                long held = share.heldBytes + more;
                boolean isFair =
                        held <= NEXT_TO_NOTHING_BYTES
                                || ((share.heldBytes == bytes || held <= limitBytes / 2)
                                        && byParty.getOrDefault(share.party, 0L) + more
                                                <= limitBytes / 4 * 3);
                if (!isFair || usedBytes + more > ceiling) {
                    return false;
                }
                add(more);
                return true;
            }
        }

        private void add(long more) {
            if (more != 0) {
                bytes += more;
                share.heldBytes += more;
                usedBytes += more;
                byParty.merge(share.party, more, (a, b) -> a + b == 0 ? null : a + b);
            }
        }
    }
}
