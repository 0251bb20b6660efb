package io.flusslite.common.time;

import java.util.concurrent.TimeUnit;

/** A clock that never jumps, whatever the system's does. Only its differences mean anything. */
public final class Monotonic {
    private Monotonic() {}

    public static long nowMillis() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }
}
