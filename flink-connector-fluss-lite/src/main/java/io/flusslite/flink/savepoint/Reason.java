package io.flusslite.flink.savepoint;

/** Why a verdict is what it is. The names are part of the JSON report, so they never change. */
public enum Reason {
    FINISHED(Verdict.AS_IT_IS, "The read is finished, and needs nothing."),
    NOT_STARTED(
            Verdict.AS_IT_IS, "The read has not started. The restored job chooses where it does."),
    FUTURE_PARTITIONS(
            Verdict.AS_IT_IS,
            "The restored job reads each partition that is created from now on from its first record, so that must still be retained."),
    PARTITION_DROPPED(
            Verdict.AS_IT_IS,
            "The partition is dropped. The restored job ends its read with a warning, and emits no deletes for its rows."),
    IN_LOG(Verdict.AS_IT_IS, "The log from the position is retained."),
    AT_LOG_END(
            Verdict.AS_IT_IS, "The position is the log's end. Its TTL starts with the next write."),
    LOG_PAST_TTL(
            Verdict.AS_IT_IS,
            "The log from the position is past 'table.log.ttl', and may go at any moment. Pin the savepoint to keep it."),
    SNAPSHOT_HELD(Verdict.AS_IT_IS, "The snapshot is held by a pin or by the stopped job's lease."),
    SNAPSHOT_NOT_HELD(
            Verdict.AS_IT_IS,
            "The snapshot is there, but no pin or stopped job holds it. It can go once there is a newer one, and the restore then re-bases."),
    SNAPSHOT_GONE(
            Verdict.BY_REBASING,
            "The snapshot is gone. The remaining keys come from a newer one, and the result is exact."),
    BOUNDED_SNAPSHOT_GONE(
            Verdict.BY_REBASING,
            "The snapshot is gone. The bounded read gives the remaining keys as they are now."),
    LOG_EXPIRED(
            Verdict.CANNOT,
            "The log from the position has expired. Restore a newer savepoint, start without state, or accept the loss with 'scan.on-data-loss' = 'skip'."),
    LOG_EXPIRED_UNDER_SNAPSHOT(
            Verdict.CANNOT,
            "The log after the snapshot has expired, but a lease still holds the snapshot. Nothing of it was read yet, so drop that lease, and the restore re-bases."),
    SERVER_BEHIND(
            Verdict.CANNOT,
            "The server's data is older than this state, as when it is put back from a backup. Restore an older savepoint, or start without state."),
    TABLE_DROPPED(
            Verdict.CANNOT,
            "The server has no such table: it was dropped, or this is another server. Check the address, or start without state."),
    TABLE_RECREATED(
            Verdict.CANNOT,
            "The table of this name is another one: it was dropped and created again, or this is another server. Check the address, or start without state."),
    STATE_CORRUPT(
            Verdict.CANNOT,
            "The source's state is corrupt. Restore another savepoint, or start without state."),
    STATE_NEWER(
            Verdict.CANNOT,
            "A newer fluss-lite wrote the source's state. Check and restore it with that one.");

    private final Verdict verdict;
    private final String words;

    Reason(Verdict verdict, String words) {
        this.verdict = verdict;
        this.words = words;
    }

    public Verdict verdict() {
        return verdict;
    }

    public String words() {
        return words;
    }
}
