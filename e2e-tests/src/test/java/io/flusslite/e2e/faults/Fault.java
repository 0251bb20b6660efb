package io.flusslite.e2e.faults;

import java.util.Locale;

/** What can go wrong. {@link Injector} brings each about, and docs/faults.md describes them. */
enum Fault {
    KILL,
    KILL_AND_RESTART,
    TERMINATE,
    PAUSE,
    RESET_PORT,
    SILENCE_PORT,
    RESET_ZOOKEEPER_LINK,
    SILENCE_ZOOKEEPER_LINK,
    ISOLATE,
    WIPE,
    KILL_ALL,
    RESTART_ZOOKEEPER;

    /** Whether it strikes one node. */
    boolean isAimed() {
        return this != KILL_ALL && this != RESTART_ZOOKEEPER;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
