package io.flusslite.flink.source.enumerator;

import io.flusslite.common.protocol.Api;
import java.util.OptionalLong;

/** When the enumerator may call the server, and for how long its calls have been failing. */
final class Pacing {
    private static final long RETRY_DELAY_MILLIS = 250;

    private boolean calling;
    private boolean renewedLast;
    private long callAtMillis = Long.MIN_VALUE;
    private OptionalLong unansweredSinceMillis = OptionalLong.empty();

    boolean mayCall(long nowMillis) {
        return !calling && nowMillis >= callAtMillis;
    }

    boolean renewedLast() {
        return renewedLast;
    }

    void onCall(Api<?, ?> api) {
        calling = true;
        renewedLast = api.equals(Api.RENEW_LEASE);
    }

    void onAnswer() {
        calling = false;
        unansweredSinceMillis = OptionalLong.empty();
    }

    /** Returns for how many milliseconds the calls have got nowhere. */
    long onFailure(long nowMillis) {
        calling = false;
        callAtMillis = nowMillis + RETRY_DELAY_MILLIS;
        long sinceMillis = unansweredSinceMillis.orElse(nowMillis);
        unansweredSinceMillis = OptionalLong.of(sinceMillis);
        return nowMillis - sinceMillis;
    }
}
