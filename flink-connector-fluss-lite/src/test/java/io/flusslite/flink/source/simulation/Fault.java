package io.flusslite.flink.source.simulation;

/**
 * A way to get the protocol wrong. The simulated Flink makes each one by tampering with what passes
 * between the real classes, to show that the checks would notice.
 */
enum Fault {
    NONE,
    /** A reader forgets its finishes once it is told that a checkpoint is complete. */
    CLEAR_FINISHED_ON_NOTIFICATION,
    /** The enumerator answers a reported finish. */
    ACKNOWLEDGE_FINISHES,
    /** A completed checkpoint applies the reports of older ones too. */
    APPLY_OLDER_REPORTS,
    /** A snapshot counts as finished only once a record of the log has followed it. */
    FINISH_ON_FIRST_LOG_RECORD,
    /** A restored reader does not say again what had finished. */
    NO_REPLAY,
    /** Floors are not restored. */
    FORGET_FLOORS,
    /** Every enumerator takes the same run. */
    SHARE_ONE_RUN
}
