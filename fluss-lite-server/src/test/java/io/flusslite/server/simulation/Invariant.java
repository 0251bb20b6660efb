package io.flusslite.server.simulation;

/** What a run must keep true. All but the last are checked after every event. */
enum Invariant {
    /** The leader of the stored epoch has every record that a writer was told is safe. */
    NO_ACKNOWLEDGED_WRITE_IS_LOST,
    /** All nodes have the same records below their high watermarks, now and ever. */
    NO_OFFSET_HAS_TWO_VALUES,
    /** No node cuts off a record that a reader could see. */
    NOTHING_READ_IS_TRUNCATED,
    /** A node that would answer a lookup shows everything that is committed. */
    NO_LOOKUP_IS_STALE,
    /** Nor would it once another is stored as the leader, who could commit at any moment. */
    NO_DEPOSED_LEADER_ANSWERS,
    /** Each member of the stored in-sync set has all that is committed, unless a fault took it. */
    MEMBERS_HAVE_EVERY_COMMIT,
    /** After healing, the preferred replica commits a write with all replicas in sync. */
    PROGRESS_RESUMES
}
