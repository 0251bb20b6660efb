package io.flusslite.server.simulation;

import org.jspecify.annotations.Nullable;

/** What outlasts a node's process. */
final class Machine {
    final int id;
    final Log log = new Log();

    @Nullable Node process;
    boolean stoppedCleanly;

    /** The last run in or after which a fault took records. Only the checks know it. */
    long damagedRun;

    Machine(int id) {
        this.id = id;
    }
}
