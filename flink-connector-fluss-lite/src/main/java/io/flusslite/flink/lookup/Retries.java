package io.flusslite.flink.lookup;

import io.flusslite.client.transport.Futures;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Decides whether a lookup that the client has given up is tried again. */
record Retries(int max) {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
    private static final int MAX_DOUBLINGS = 6;

    static Retries of(Map<String, String> options) {
        return new Retries(LookupOptions.MAX_RETRIES.get(options));
    }

    /** The pause before the next attempt, if there is to be one. */
    Optional<Duration> pauseAfter(FlussLiteException failure, int retriesSoFar) {
        boolean mayPass = failure.code().isRetriable() || failure.code() == ErrorCode.STORAGE;
        return mayPass && retriesSoFar < max
                ? Optional.of(FIRST_PAUSE.multipliedBy(1L << Math.min(retriesSoFar, MAX_DOUBLINGS)))
                : Optional.empty();
    }

    /** Blocks until an attempt succeeds, or throws the last one's failure. */
    <T> T run(Supplier<T> attempt) {
        for (int retries = 0; ; retries++) {
            try {
                return attempt.get();
            } catch (FlussLiteException e) {
                sleep(pauseAfter(e, retries).orElseThrow(() -> e));
            }
        }
    }

    private static void sleep(Duration pause) {
        try {
            Thread.sleep(pause.toMillis());
        } catch (InterruptedException e) {
            throw Futures.interrupted(e);
        }
    }
}
