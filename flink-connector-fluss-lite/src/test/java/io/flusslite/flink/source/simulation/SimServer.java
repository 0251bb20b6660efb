package io.flusslite.flink.source.simulation;

import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.admin.LogBounds;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.protocol.CatalogMessages;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.protocol.Empty;
import io.flusslite.common.protocol.Failure;
import io.flusslite.common.protocol.LeaseMessages;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.flink.source.TestTables.Change;
import io.flusslite.server.retention.Lease;
import io.flusslite.server.retention.LeaseRules;
import io.flusslite.server.retention.Ledger;
import io.flusslite.server.retention.RetentionRules;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** One table in memory, under the server's own rules for leases and retention. */
final class SimServer {
    static final long LEASE_MILLIS = 3_000;
    static final int KEYS = 6;

    final TableInfo table;
    long nowMillis;

    private final Ledger ledger = new Ledger();
    private final LeaseRules leases = new LeaseRules(ledger, Duration.ofMillis(LEASE_MILLIS));
    private final RetentionRules retention = new RetentionRules(ledger, 1);
    private final Map<BucketId, List<Change>> logs = new TreeMap<>();

    private long lastPartitionId;

    SimServer(TableInfo table) {
        this.table = table;
        addPartition();
    }

    boolean isKeyed() {
        return table.schema().hasPrimaryKey();
    }

    List<BucketId> buckets() {
        return List.copyOf(logs.keySet());
    }

    boolean exists(BucketId bucket) {
        return logs.containsKey(bucket);
    }

    void addPartition() {
        table.buckets(++lastPartitionId).forEach(bucket -> logs.put(bucket, new ArrayList<>()));
    }

    void dropPartition(long id) {
        Predicate<BucketId> dropped = bucket -> bucket.partitionId() == id;
        logs.keySet().removeIf(dropped);

        leases.forget(dropped).forEach(ledger::apply);
        ledger.forget(dropped);
    }

    /** Appends, upserts or deletes. Each value is its own offset, so no two are alike. */
    void write(BucketId bucket, Random random) {
        List<Change> log = log(bucket);
        long key = random.nextInt(KEYS);
        Long old = isKeyed() ? rowsAt(bucket, log.size()).get(key) : null;
        if (old == null) {
            log.add(Change.insert(key, log.size()));
        } else if (random.nextInt(4) == 0) {
            log.add(new Change(ChangeKind.DELETE, key, old));
        } else {
            log.add(new Change(ChangeKind.UPDATE_BEFORE, key, old));
            log.add(new Change(ChangeKind.UPDATE_AFTER, key, log.size()));
        }
    }

    void takeSnapshot(BucketId bucket) {
        long end = log(bucket).size();
        if (isKeyed() && end > ledger.history(bucket).newest().map(s -> s.logOffset()).orElse(0L)) {
            ledger.apply(retention.add(bucket, end, 0, List.of()));
        }
    }

    /** Retires what nothing holds, as if the log below an offset were past its TTL. */
    void retire(BucketId bucket, long pastTtlBelow) {
        var age = new RetentionRules.LogAge(pastTtlBelow, 0, isKeyed());
        retention.retire(bucket, age).forEach(ledger::apply);
    }

    void expireLeases() {
        leases.expire(nowMillis).forEach(ledger::apply);
    }

    List<LeaseId> leaseIds() {
        return ledger.leases().stream().map(Lease::id).toList();
    }

    Optional<Lease> lease(LeaseId id) {
        return ledger.lease(id);
    }

    List<Change> log(BucketId bucket) {
        return logs.get(bucket);
    }

    LogBounds bounds(BucketId bucket) {
        long start = ledger.history(bucket).logStart();
        return new LogBounds(bucket, start, log(bucket).size(), OptionalLong.empty());
    }

    boolean hasSnapshot(BucketId bucket, long snapshotId) {
        return ledger.history(bucket).find(snapshotId).isPresent();
    }

    NavigableMap<Long, Long> rowsAt(BucketId bucket, long offset) {
        NavigableMap<Long, Long> rows = new TreeMap<>();
        for (Change change : log(bucket).subList(0, (int) offset)) {
            rows.put(change.key(), change.value());
            if (change.kind().isRetraction()) {
                rows.remove(change.key());
            }
        }
        return rows;
    }

    /** The rows of a snapshot, by the server's record of it. */
    NavigableMap<Long, Long> snapshotRows(BucketId bucket, long snapshotId) {
        return rowsAt(bucket, ledger.history(bucket).find(snapshotId).orElseThrow().logOffset());
    }

    Object answer(Object request) {
        if (request instanceof CatalogMessages.ListPartitions) {
            Stream<Long> ids = logs.keySet().stream().map(BucketId::partitionId).distinct();
            return new CatalogMessages.Partitions(
                    ids.map(id -> new Partition(id, List.of("" + id))).toList());
        } else if (request instanceof DataMessages.ListOffsets list) {
            Failure gone = new Failure(ErrorCode.PARTITION_NOT_FOUND, "dropped");
            return new DataMessages.Offsets(
                    list.buckets().stream().filter(this::exists).map(this::bounds).toList(),
                    list.buckets().stream()
                            .filter(bucket -> !exists(bucket))
                            .map(bucket -> new DataMessages.BucketFailure(bucket, gone))
                            .toList());
        } else if (request instanceof LeaseMessages.Acquire acquire) {
            return apply(leases.acquire(acquire, this::exists, nowMillis));
        } else if (request instanceof LeaseMessages.Renew renew) {
            return apply(leases.renew(renew, nowMillis));
        } else if (request instanceof LeaseMessages.Drop drop) {
            return apply(leases.drop(drop));
        } else if (request instanceof LeaseMessages.Release release) {
            leases.release(release).forEach(ledger::apply);
        } else if (request instanceof LeaseMessages.Close close) {
            leases.close(close).forEach(ledger::apply);
        } else {
            leases.letGo((LeaseMessages.LetGo) request).forEach(ledger::apply);
        }
        return new Empty();
    }

    private <R> R apply(LeaseRules.Decision<R> decision) {
        decision.changes().forEach(ledger::apply);
        return decision.answer();
    }
}
