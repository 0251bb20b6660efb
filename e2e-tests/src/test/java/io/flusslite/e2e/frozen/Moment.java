package io.flusslite.e2e.frozen;

import java.nio.file.Path;
import java.util.Locale;

/** The states in which a job is saved. Each has its own two tables. */
enum Moment {
    MID_SNAPSHOT,
    MID_REBASE,
    FINISHED_SPLITS,
    UNCOMMITTED;

    String input() {
        return name().toLowerCase(Locale.ROOT);
    }

    String output() {
        return input() + "_changes";
    }

    Path savepoint(Path fixture) {
        return fixture.resolve("savepoints").resolve(input());
    }

    boolean isBounded() {
        return this == FINISHED_SPLITS;
    }
}
