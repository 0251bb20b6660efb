package io.flusslite.e2e.faults;

/** Something in a history that the cluster promises never to show. */
record Anomaly(Kind kind, String description) {
    enum Kind {
        LOST,
        REPEATED,
        REORDERED,
        NEVER_WRITTEN,
        /** A change does not fit the row that the changes before it leave. */
        BROKEN_CHANGELOG,
        /** The final log has something else where a reader saw a record. */
        REWRITTEN,
        STALE_LOOKUP
    }

    @Override
    public String toString() {
        return kind + ": " + description;
    }
}
