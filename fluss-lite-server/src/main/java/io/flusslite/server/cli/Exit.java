package io.flusslite.server.cli;

/** The exit statuses that all commands share. */
final class Exit {
    static final int DONE = 0;
    static final int FAILED = 1;
    static final int WRONG_USAGE = 2;

    /** The command ran, and the answer is no: a key is not there, damage was found. */
    static final int NO = 3;

    private Exit() {}
}
