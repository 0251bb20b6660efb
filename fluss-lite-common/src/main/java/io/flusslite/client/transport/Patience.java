package io.flusslite.client.transport;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/**
 * How long a client waits for each thing, and what it says when it gives up. One that has never
 * reached a server gives up soon, as its address is probably wrong. Guarded by its {@link
 * Dispatcher}.
 */
final class Patience {
    /** A first guess at the node may be wrong, so even the least patient call has this long. */
    private static final Duration MIN_SEARCH = Duration.ofSeconds(2);

    /** An overdue question ends its connection, so it must not be what a call fails for. */
    private static final Duration MIN_QUESTION_TIMEOUT = Duration.ofSeconds(30);

    private final Timeouts timeouts;
    private final int bootstrapCount;
    private boolean hasReachedServer;

    Patience(Timeouts timeouts, int bootstrapCount) {
        this.timeouts = timeouts;
        this.bootstrapCount = bootstrapCount;
    }

    void onServerReached() {
        hasReachedServer = true;
    }

    /**
     * Until a server is reached, the bootstrap addresses share the time, so that each has a turn.
     */
    Duration forConnecting() {
        Duration timeout = Collections.min(List.of(timeouts.connect(), timeouts.request()));
        return hasReachedServer ? timeout : timeout.dividedBy(bootstrapCount);
    }

    Duration forAnswer() {
        return timeouts.request();
    }

    /** For the answer to who leads. */
    Duration forQuestion() {
        return Collections.max(List.of(timeouts.request(), MIN_QUESTION_TIMEOUT));
    }

    Duration forRerouting() {
        return timeouts.retry().plus(timeouts.request());
    }

    Duration forRetries(ErrorCode code) {
        if (code == ErrorCode.NOT_LEADER || code == ErrorCode.NOT_COORDINATOR) {
            return Collections.max(List.of(timeouts.retry(), MIN_SEARCH));
        }
        return hasReachedServer ? timeouts.retry() : timeouts.connect();
    }

    FlussLiteException gaveUp(FlussLiteException last, String failuresByAddress) {
        long limitMillis = forRetries(last.code()).toMillis();
        if (hasReachedServer) {
            return FlussLiteException.of(
                    last.code(),
                    "%s Gave up after %d ms. Check the server, or raise 'client.retry-timeout'.",
                    last.getMessage(),
                    limitMillis);
        }
        return FlussLiteException.of(
                last.code(),
                "Cannot reach a fluss-lite server: %s Start one with 'bin/fluss-lite server', or correct 'bootstrap.servers'. (Tried for %d ms, as set by 'client.connect-timeout'.)",
                failuresByAddress,
                limitMillis);
    }
}
