package io.flusslite.server.coordinator;

import static java.util.Objects.requireNonNull;

import io.flusslite.common.admin.HeldBucket;
import io.flusslite.common.admin.HeldTable;
import io.flusslite.common.admin.LeaseInfo;
import io.flusslite.common.protocol.LeaseMessages.BucketSnapshot;
import io.flusslite.common.protocol.LeaseMessages.Listing;
import io.flusslite.common.protocol.SavepointMessages.NewPartitions;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.server.control.Catalog;
import io.flusslite.server.peer.PeerMessages.LogSummary;
import io.flusslite.server.peer.PeerMessages.Marks;
import io.flusslite.server.retention.BucketHistory;
import io.flusslite.server.retention.Lease;
import io.flusslite.server.retention.Ledger;
import io.flusslite.server.retention.RetentionRules;
import io.flusslite.server.retention.StoredSnapshot;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What leases cost, for operators. The bytes that some leases hold are found by asking the
 * retention rules what would go without them, so the figure cannot disagree with what a drop then
 * does.
 */
public final class LeaseReport {
    private final Catalog catalog;
    private final Bookkeeper books;
    private final Map<BucketId, LogSummary> logs;
    private final long nowMillis;

    private final Map<BucketId, List<Lease>> decisive;

    /**
     * The leases on one table.
     *
     * @param heldBytes what would go if none of them existed
     */
    public record TableUsage(
            TablePath table,
            int leases,
            long leasedSnapshots,
            long heldBytes,
            Duration oldestAge) {}

    LeaseReport(Catalog catalog, Bookkeeper books, Map<BucketId, LogSummary> logs, long nowMillis) {
        this.catalog = catalog;
        this.books = books;
        this.logs = logs;
        this.nowMillis = nowMillis;
        decisive = decisive(books.ledger(), catalog);
    }

    /**
     * For each leased bucket, the offsets besides its age's at which the rules can put its start.
     */
    static List<Marks> marks(Ledger ledger, Catalog catalog) {
        List<Marks> marks = new ArrayList<>();
        decisive(ledger, catalog)
                .forEach(
                        (bucket, leases) -> {
                            Set<Long> held = new HashSet<>();
                            leases.forEach(
                                    lease ->
                                            held.add(
                                                    lease.holdOn(bucket)
                                                            .orElseThrow()
                                                            .logOffset()));
                            held.add(ledger.history(bucket).logStart());
                            ledger.history(bucket)
                                    .newest()
                                    .ifPresent(newest -> held.add(newest.logOffset()));
                            marks.add(new Marks(bucket, List.copyOf(held)));
                        });
        return marks;
    }

    public int unreadableLeases() {
        return books.ledger().unreadableLeases().size();
    }

    /** An entry for every table, also for those without leases. */
    public List<TableUsage> usage() {
        Map<Long, List<Lease>> leasesByTable = new HashMap<>();
        for (Lease lease : books.ledger().leases()) {
            for (long tableId : bucketsByTable(lease).keySet()) {
                leasesByTable.computeIfAbsent(tableId, id -> new ArrayList<>()).add(lease);
            }
        }
        return catalog.tables().stream()
                .map(table -> usage(table, leasesByTable.getOrDefault(table.id(), List.of())))
                .toList();
    }

    public Listing listing() {
        Stream<LeaseInfo> unreadable =
                books.ledger().unreadableLeases().stream()
                        .map(
                                id ->
                                        new LeaseInfo(
                                                id,
                                                "(unreadable: drop it)",
                                                Optional.empty(),
                                                0,
                                                0,
                                                /* closed= */ false,
                                                /* pin= */ false,
                                                List.of()));
        return new Listing(
                Stream.concat(unreadable, books.ledger().leases().stream().map(this::describe))
                        .sorted(Comparator.comparingLong(LeaseInfo::createdAtMillis))
                        .toList());
    }

    private TableUsage usage(TableInfo table, List<Lease> leases) {
        Set<BucketId> buckets = new HashSet<>();
        Set<BucketSnapshot> snapshots = new HashSet<>();
        for (Lease lease : leases) {
            holds(lease, catalog)
                    .forEach(
                            (bucket, hold) -> {
                                if (bucket.tableId() == table.id()) {
                                    buckets.add(bucket);
                                    hold.snapshotId()
                                            .ifPresent(
                                                    id ->
                                                            snapshots.add(
                                                                    new BucketSnapshot(
                                                                            bucket, id)));
                                }
                            });
        }
        long oldest = leases.stream().mapToLong(Lease::createdAtMillis).min().orElse(nowMillis);
        return new TableUsage(
                table.path(),
                leases.size(),
                snapshots.size(),
                bytesHeld(buckets, lease -> false),
                Duration.ofMillis(Math.max(0, nowMillis - oldest)));
    }

    private LeaseInfo describe(Lease lease) {
        List<HeldTable> tables = new ArrayList<>();
        bucketsByTable(lease)
                .forEach(
                        (tableId, buckets) ->
                                tables.add(
                                        new HeldTable(
                                                catalog.table(tableId).path(),
                                                bytesHeld(
                                                        buckets,
                                                        other -> !other.id().equals(lease.id())),
                                                buckets.stream()
                                                        .map(b -> describe(lease, b))
                                                        .toList())));
        return new LeaseInfo(
                lease.id(),
                lease.owner(),
                lease.user(),
                lease.createdAtMillis(),
                lease.expiresAtMillis(),
                lease.closedAt().isPresent(),
                lease.pin(),
                tables);
    }

    private HeldBucket describe(Lease lease, BucketId bucket) {
        Lease.Hold hold = lease.holdOn(bucket).orElseThrow();
        long lag =
                Math.max(0, log(bucket).map(LogSummary::endOffset).orElse(0L) - hold.logOffset());
        return new HeldBucket(bucket, hold.snapshotId(), hold.logOffset(), lag);
    }

    /** What is retained now and would not be if only the {@code remaining} leases existed. */
    private long bytesHeld(Collection<BucketId> buckets, Predicate<Lease> remaining) {
        long bytes = 0;
        for (BucketId bucket : buckets) {
            RetentionRules.LogAge age =
                    log(bucket).map(LogSummary::age).orElse(RetentionRules.LogAge.YOUNG);
            List<Lease> all = requireNonNull(decisive.get(bucket));
            BucketHistory with = books.retention().retainedUnder(bucket, age, all);
            BucketHistory without =
                    books.retention()
                            .retainedUnder(bucket, age, all.stream().filter(remaining).toList());
            bytes +=
                    with.filesMissingFrom(without).stream()
                            .mapToLong(StoredSnapshot.File::bytes)
                            .sum();
            bytes +=
                    log(bucket)
                            .map(log -> logBytes(log, with.logStart(), without.logStart()))
                            .orElse(0L);
        }
        return bytes;
    }

    private Optional<LogSummary> log(BucketId bucket) {
        return Optional.ofNullable(logs.get(bucket));
    }

    /** A lease that has moved since the leader was asked is counted from the nearest mark. */
    private static long logBytes(LogSummary log, long from, long to) {
        if (from == to) {
            return 0;
        }
        NavigableMap<Long, Long> below = new TreeMap<>(log.bytesBelow());
        below.putIfAbsent(0L, 0L);
        return Math.max(
                0,
                requireNonNull(below.floorEntry(to)).getValue()
                        - requireNonNull(below.floorEntry(from)).getValue());
    }

    /** For each leased bucket. With all of its leases, a report would take time by their square. */
    private static Map<BucketId, List<Lease>> decisive(Ledger ledger, Catalog catalog) {
        Map<BucketId, List<Lease>> holders = new HashMap<>();
        for (Lease lease : ledger.leases()) {
            for (BucketId bucket : holds(lease, catalog).keySet()) {
                holders.computeIfAbsent(bucket, any -> new ArrayList<>()).add(lease);
            }
        }
        holders.replaceAll(RetentionRules::decisive);
        return holders;
    }

    /** A lease's entries, and one for each bucket that its new partitions have by now. */
    private static Map<BucketId, Lease.Hold> holds(Lease lease, Catalog catalog) {
        Map<BucketId, Lease.Hold> holds = new HashMap<>(lease.holds());
        lease
                .newPartitions()
                .map(NewPartitions::tableId)
                .filter(catalog::contains)
                .map(catalog::table)
                .stream()
                .flatMap(
                        table ->
                                catalog.partitions(table.id()).stream()
                                        .flatMap(
                                                partition ->
                                                        table.buckets(partition.id()).stream()))
                .forEach(bucket -> lease.holdOn(bucket).ifPresent(hold -> holds.put(bucket, hold)));
        return holds;
    }

    private Map<Long, List<BucketId>> bucketsByTable(Lease lease) {
        return holds(lease, catalog).keySet().stream()
                .sorted()
                .collect(
                        Collectors.groupingBy(
                                BucketId::tableId, LinkedHashMap::new, Collectors.toList()));
    }
}
