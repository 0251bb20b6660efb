package io.flusslite.e2e.faults;

import io.flusslite.client.transport.Futures;
import java.time.Duration;

/**
 * The rate of one writer. It rests between rounds, which leaves the processors to nodes that are
 * recovering, unless it has been asked to hurry. Thread-safe.
 */
final class Pace {
    static final Duration REST = Duration.ofMillis(250);

    private long rounds;
    private long hurryUntil;

    synchronized long rounds() {
        return rounds;
    }

    /** Does without rests until so many rounds are done. */
    synchronized void hurryUntil(long count) {
        hurryUntil = Math.max(hurryUntil, count);
        notifyAll();
    }

    synchronized void calmDown() {
        hurryUntil = 0;
    }

    /** Counts a round, and returns when the next is due. */
    synchronized void endRound() {
        rounds++;
        if (rounds >= hurryUntil) {
            try {
                wait(REST.toMillis());
            } catch (InterruptedException e) {
                throw Futures.interrupted(e);
            }
        }
    }
}
