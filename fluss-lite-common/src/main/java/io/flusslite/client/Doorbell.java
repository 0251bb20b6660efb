package io.flusslite.client;

import io.flusslite.client.transport.Futures;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** What a poll waits on. A ring or a wake-up that comes while nobody waits is remembered. */
final class Doorbell {
    private boolean rung;
    private boolean woken;

    /** Makes the poll look again. */
    synchronized void ring() {
        rung = true;
        notifyAll();
    }

    /** Makes the poll return. */
    synchronized void wakeUp() {
        woken = true;
        notifyAll();
    }

    /** Calls {@code look} now and after each ring, until it finds something or the wait ends. */
    <T> Optional<T> poll(Duration timeout, Supplier<Optional<T>> look) {
        long start = System.nanoTime();
        long timeoutNanos = TimeUnit.NANOSECONDS.convert(timeout);
        Optional<T> found = look.get();
        while (found.isEmpty() && awaitRing(start, timeoutNanos)) {
            found = look.get();
        }
        return found;
    }

    private synchronized boolean awaitRing(long start, long timeoutNanos) {
        try {
            while (!woken) {
                long elapsed = System.nanoTime() - start;
                if (elapsed >= timeoutNanos) {
                    return false;
                }
                if (rung) {
                    rung = false;
                    return true;
                }
                TimeUnit.NANOSECONDS.timedWait(this, timeoutNanos - elapsed);
            }
        } catch (InterruptedException e) {
            throw Futures.interrupted(e);
        }
        woken = false;
        return false;
    }
}
