package io.flusslite.server.rpc;

import io.flusslite.common.time.Monotonic;
import java.util.function.LongSupplier;
import org.slf4j.Logger;

/** Warnings that a client can cause at will. It writes a few each minute, and counts the rest. */
public final class SparseLog {
    static final int LINES_FOR_WINDOW = 20;
    static final long WINDOW_MILLIS = 60_000;

    private final Logger log;
    private final LongSupplier clockMillis;
    private long windowStartMillis;
    private int written;
    private long leftOut;

    public SparseLog(Logger log) {
        this(log, Monotonic::nowMillis);
    }

    SparseLog(Logger log, LongSupplier clockMillis) {
        this.log = log;
        this.clockMillis = clockMillis;
        windowStartMillis = clockMillis.getAsLong();
    }

    public void warn(String format, Object... arguments) {
        if (admits()) {
            log.warn(format, arguments);
        }
    }

    void error(String message, Throwable cause) {
        if (admits()) {
            log.error(message, cause);
        }
    }

    private synchronized boolean admits() {
        long now = clockMillis.getAsLong();
        if (now - windowStartMillis >= WINDOW_MILLIS) {
            if (leftOut > 0) {
                log.warn("{} lines like the next were left out.", leftOut);
            }
            windowStartMillis = now;
            written = 0;
            leftOut = 0;
        }
        if (written == LINES_FOR_WINDOW) {
            leftOut++;
            return false;
        }
        written++;
        return true;
    }
}
