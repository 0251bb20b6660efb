package io.flusslite.flink.source.enumerator;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.protocol.Api;
import java.util.OptionalLong;

/** When the enumerator may call the server, and for how long its calls have been failing. */
final class Pacing {
    private static final long RETRY_DELAY_MILLIS = 250;
    private static final long FIRST_POLL_DELAY_MILLIS = 20;
    private static final long LONGEST_POLL_DELAY_MILLIS = 500;

    private boolean calling;
    private boolean renewedLast;
    private long answeredAtMillis;
    private long callAtMillis = Long.MIN_VALUE;
    private long pollAtMillis = Long.MIN_VALUE;
    private long pollDelayMillis = FIRST_POLL_DELAY_MILLIS;
    private OptionalLong unansweredSinceMillis = OptionalLong.empty();

    /** Outlasts answers: a server that cannot take a snapshot says "pending" between failures. */
    private OptionalLong refusedSinceMillis = OptionalLong.empty();

    boolean mayCall(long nowMillis) {
        return !calling && nowMillis >= callAtMillis;
    }

    boolean mayPoll(long nowMillis) {
        return nowMillis >= pollAtMillis;
    }

    boolean renewedLast() {
        return renewedLast;
    }

    void onCall(Api<?, ?> api) {
        calling = true;
        renewedLast = api.equals(Api.RENEW_LEASE);
    }

    void onAnswer(long nowMillis) {
        calling = false;
        answeredAtMillis = nowMillis;
        unansweredSinceMillis = OptionalLong.empty();
    }

    /** Returns for how many milliseconds the calls have got nowhere. */
    long onFailure(Api<?, ?> api, ErrorCode code, long nowMillis) {
        calling = false;
        callAtMillis = nowMillis + RETRY_DELAY_MILLIS;
        long sinceMillis = unansweredSinceMillis.orElse(nowMillis);
        unansweredSinceMillis = OptionalLong.of(sinceMillis);
        if (api.equals(Api.ACQUIRE_LEASE) && code == ErrorCode.STORAGE) {
            refusedSinceMillis = OptionalLong.of(refusedSinceMillis.orElse(nowMillis));
            sinceMillis = Math.min(sinceMillis, refusedSinceMillis.getAsLong());
        }
        return nowMillis - sinceMillis;
    }

    /** The last answer says that a snapshot is still being taken. */
    void onPending() {
        pollAtMillis = answeredAtMillis + pollDelayMillis;
        pollDelayMillis = Math.min(2 * pollDelayMillis, LONGEST_POLL_DELAY_MILLIS);
    }

    /** Something that was waited for has been granted. */
    void onProgress() {
        refusedSinceMillis = OptionalLong.empty();
    }

    /** Nothing is waited for, so the next wait begins afresh. */
    void onNothingAwaited() {
        onProgress();
        pollAtMillis = Long.MIN_VALUE;
        pollDelayMillis = FIRST_POLL_DELAY_MILLIS;
    }
}
