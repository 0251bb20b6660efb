package io.flusslite.flink.savepoint;

import static io.flusslite.common.protocol.SavepointMessages.NEVER_MILLIS;

import io.flusslite.common.admin.Snapshot;
import io.flusslite.common.protocol.SavepointMessages.CommitTime;
import io.flusslite.common.protocol.SavepointMessages.LogNeed;
import io.flusslite.common.protocol.SavepointMessages.Need;
import io.flusslite.common.protocol.SavepointMessages.Retained;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TableOptions;
import io.flusslite.flink.savepoint.SavepointReport.OfBucket;
import io.flusslite.flink.savepoint.SavepointReport.OfSource;
import io.flusslite.flink.source.state.Split;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Decides what a restore of one source would do, and until when. It follows the checks of the
 * restored reader and enumerator, and the server's retention rules. No I/O or clock.
 *
 * <p>Each time is a lower bound: it assumes that the table is written to, and snapshotted, at once.
 */
final class Verdicts {
    private final SavedSource.Sound source;
    private final ServerFacts facts;
    private final Optional<TableInfo> table;
    private final Map<Long, List<String>> partitionValues = new HashMap<>();

    private Verdicts(SavedSource.Sound source, ServerFacts facts) {
        this.source = source;
        this.facts = facts;
        table = facts.table().filter(found -> found.id() == source.enumerator().tableId());
        facts.partitions()
                .forEach(partition -> partitionValues.put(partition.id(), partition.values()));
    }

    static OfSource of(SavedSource.Sound source, ServerFacts facts) {
        return new Verdicts(source, facts).judge();
    }

    static OfSource of(SavedSource.Unreadable source) {
        return new OfSource(
                source.operator(),
                Optional.empty(),
                Finding.of(source.reason()),
                List.of(),
                Optional.empty());
    }

    private OfSource judge() {
        Map<BucketId, OfBucket> buckets = new TreeMap<>();
        for (Need need :
                table.map(found -> Unstarted.needs(source, found, facts.partitions()))
                        .orElse(List.of())) {
            buckets.put(need.bucket(), unstarted(need));
        }
        for (Split split : source.splits()) {
            buckets.put(split.bucket(), entry(split.bucket(), position(split), judge(split)));
        }
        List<Finding> parts = new ArrayList<>();
        buckets.values().forEach(bucket -> parts.add(bucket.finding()));
        Optional<Finding> future = futurePartitions();
        future.ifPresent(parts::add);
        Finding whole = parts.isEmpty() ? Finding.of(whenNotStarted()) : Finding.ofAll(parts);
        return new OfSource(
                source.operator(),
                Optional.of(table.map(TableInfo::path).orElse(source.enumerator().table())),
                whole,
                List.copyOf(buckets.values()),
                future);
    }

    private OfBucket unstarted(Need need) {
        if (need.log() != LogNeed.ALWAYS) {
            return entry(need.bucket(), "not started", Finding.of(Reason.NOT_STARTED));
        }
        Split whole = Split.ofLog(need.bucket(), need.logOffset(), OptionalLong.empty());
        return entry(need.bucket(), "not started, " + position(whole), judge(whole));
    }

    /** The first record of such a partition is committed now at the earliest. */
    private Optional<Finding> futurePartitions() {
        if (table.flatMap(found -> Unstarted.newPartitions(source.enumerator(), found)).isEmpty()) {
            return Optional.empty();
        }
        long until =
                Math.max(facts.nowMillis() + ttlMillis(), facts.newPartitionsPinnedUntilMillis());
        return Optional.of(Finding.of(Reason.FUTURE_PARTITIONS, until, until));
    }

    private long ttlMillis() {
        return TableOptions.LOG_TTL.get(table.orElseThrow().definition().options()).toMillis();
    }

    private Reason whenNotStarted() {
        return table.isPresent() ? Reason.NOT_STARTED : whyNoTable();
    }

    private Reason whyNoTable() {
        return facts.table().isPresent() ? Reason.TABLE_RECREATED : Reason.TABLE_DROPPED;
    }

    private Finding judge(Split split) {
        if (table.isEmpty()) {
            return Finding.of(whyNoTable());
        }
        if (split.isFinished()) {
            return Finding.of(Reason.FINISHED);
        }
        Retained kept = facts.retained().get(split.bucket());
        CommitTime log = facts.logs().get(split.bucket());
        if (kept == null || log == null) {
            return Finding.of(Reason.PARTITION_DROPPED);
        }
        if (split.stopOffset().orElse(split.logOffset()) > log.endOffset()) {
            return Finding.of(Reason.SERVER_BEHIND);
        }
        return split.snapshot().isPresent()
                ? inSnapshot(split, kept, log)
                : inLog(split, kept, log);
    }

    private Finding inLog(Split split, Retained kept, CommitTime log) {
        if (isExpired(split, kept, log)) {
            return Finding.of(Reason.LOG_EXPIRED);
        }
        long until = logUntil(kept, log);
        if (split.logOffset() == log.endOffset()) {
            return Finding.of(Reason.AT_LOG_END, until, until);
        }
        return Finding.of(
                until > facts.nowMillis() ? Reason.IN_LOG : Reason.LOG_PAST_TTL, until, until);
    }

    private Finding inSnapshot(Split split, Retained kept, CommitTime log) {
        Split.InSnapshot saved = split.snapshot().orElseThrow();
        LogNeed need = SavedSource.Sound.need(split).log();
        Optional<Snapshot> found =
                kept.snapshots().stream().filter(s -> s.id() == saved.snapshotId()).findAny();
        // Ids only rise, and the newest snapshot always stays.
        if (kept.snapshots().stream().allMatch(s -> s.id() < saved.snapshotId())
                || found.filter(s -> s.logOffset() != saved.snapshotOffset()).isPresent()) {
            return Finding.of(Reason.SERVER_BEHIND);
        }
        if (need == LogNeed.ALWAYS && isExpired(split, kept, log)) {
            return Finding.of(Reason.LOG_EXPIRED);
        }
        long logUntil = need == LogNeed.NONE ? NEVER_MILLIS : logUntil(kept, log);
        if (found.isEmpty()) {
            Reason reason =
                    need == LogNeed.NONE ? Reason.BOUNDED_SNAPSHOT_GONE : Reason.SNAPSHOT_GONE;
            return Finding.of(
                    reason, facts.nowMillis(), need == LogNeed.ALWAYS ? logUntil : NEVER_MILLIS);
        }
        if (need == LogNeed.WITH_SNAPSHOT && isExpired(split, kept, log)) {
            return Finding.of(Reason.LOG_EXPIRED_UNDER_SNAPSHOT);
        }
        // A read that has not begun starts over once its snapshot is gone, and a snapshot goes no
        // later than its log. Only a lease that outlasts the log can leave it stranded.
        boolean startsOver =
                need == LogNeed.WITH_SNAPSHOT && kept.snapshotMayStayUntilMillis() <= logUntil;
        long heldUntil = Math.max(facts.nowMillis(), kept.snapshotHeldUntilMillis());
        return Finding.of(
                heldUntil > facts.nowMillis() ? Reason.SNAPSHOT_HELD : Reason.SNAPSHOT_NOT_HELD,
                Math.min(heldUntil, logUntil),
                startsOver ? NEVER_MILLIS : logUntil);
    }

    /** The coordinator decides the start, and the leader may have yet to hear of it. */
    private static boolean isExpired(Split split, Retained kept, CommitTime log) {
        return split.logOffset() < Math.max(kept.logStart(), log.startOffset());
    }

    /** At the log's end, the record at the position is committed now at the earliest. */
    private long logUntil(Retained kept, CommitTime log) {
        long byTtl = log.commitTimeMillis().orElse(facts.nowMillis()) + ttlMillis();
        long byLease = Math.min(kept.logLeasedUntilMillis(), byTtl + facts.maxLogHoldMillis());
        return Math.max(
                Math.max(facts.nowMillis(), byTtl), Math.max(byLease, kept.logPinnedUntilMillis()));
    }

    private String position(Split split) {
        if (split.isFinished()) {
            return "finished";
        }
        List<String> parts = new ArrayList<>();
        split.snapshot()
                .ifPresent(
                        snapshot ->
                                parts.add(
                                        (split.lastKey().isPresent() ? "within" : "before")
                                                + " snapshot "
                                                + snapshot.snapshotId()));
        if (split.needsLog()) {
            CommitTime log = facts.logs().get(split.bucket());
            parts.add(
                    "offset "
                            + split.logOffset()
                            + (log == null
                                    ? ""
                                    : " of [" + log.startOffset() + ", " + log.endOffset() + ")"));
        }
        return String.join(", ", parts);
    }

    private OfBucket entry(BucketId bucket, String position, Finding finding) {
        return new OfBucket(
                partitionName(bucket.partitionId()), bucket.bucket(), position, finding);
    }

    /** The state has only ids, so a dropped partition has no other name. */
    private Optional<String> partitionName(long id) {
        if (id == Partition.WHOLE_TABLE.id()) {
            return Optional.empty();
        }
        List<String> values = partitionValues.get(id);
        if (values == null || table.isEmpty()) {
            return Optional.of("#" + id);
        }
        List<String> key = table.get().definition().partitionKey();
        return Optional.of(
                IntStream.range(0, key.size())
                        .mapToObj(i -> key.get(i) + "=" + values.get(i))
                        .collect(Collectors.joining("/")));
    }
}
