package io.flusslite.server.http;

import io.flusslite.common.admin.HeldTable;
import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.admin.LeaseInfo;
import io.flusslite.common.protocol.LeaseMessages.Drop;
import io.flusslite.common.protocol.LeaseMessages.Dropped;
import io.flusslite.server.http.Paging.Page;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** {@code /api/v1/leases}. */
final class LeasesApi {
    private static final Logger LOG = LoggerFactory.getLogger(LeasesApi.class);
    private static final int MAX_LIMIT = 1_000;
    private static final int MAX_TABLES = 10;

    private static final Comparator<Entry> HEAVIEST_FIRST =
            Comparator.comparingLong(Entry::exclusiveBytes)
                    .thenComparingLong(Entry::lag)
                    .thenComparingInt(Entry::snapshots)
                    .reversed();

    /**
     * A lease.
     *
     * @param exclusiveBytes what would go if it alone did
     * @param lag the records past its offsets, in all its buckets
     * @param tables the first of its {@code tableCount}
     */
    record Entry(
            String name,
            String run,
            String owner,
            Optional<String> user,
            String state,
            long createdAtMillis,
            long expiresAtMillis,
            long exclusiveBytes,
            long lag,
            int snapshots,
            int tableCount,
            List<TablesApi.Name> tables) {}

    private LeasesApi() {}

    static CompletableFuture<Page<Entry>> list(ClusterCalls cluster, Call call) {
        Paging paging = Paging.of(call, MAX_LIMIT);
        return cluster.leases(call.caller())
                .thenApply(
                        listing ->
                                paging.cut(
                                        listing.leases().stream()
                                                .map(LeasesApi::entry)
                                                .sorted(HEAVIEST_FIRST),
                                        LeasesApi::text));
    }

    /** It takes one run, never all of a name: a job's successor must not go with it. */
    static CompletableFuture<Dropped> drop(ClusterCalls cluster, Call call) {
        LeaseId lease = new LeaseId(call.text("name"), call.text("run"));
        return cluster.drop(new Drop(lease.name(), Optional.of(lease.run())), call.caller())
                .thenApply(
                        dropped -> {
                            if (dropped.count() > 0) {
                                LOG.info("Lease {} was dropped over HTTP.", lease);
                            }
                            return dropped;
                        });
    }

    private static Entry entry(LeaseInfo lease) {
        return new Entry(
                lease.id().name(),
                lease.id().run(),
                lease.owner(),
                lease.user(),
                lease.state(),
                lease.createdAtMillis(),
                lease.expiresAtMillis(),
                lease.exclusiveBytes(),
                lease.lag(),
                lease.tables().stream().mapToInt(HeldTable::snapshots).sum(),
                lease.tables().size(),
                lease.tables().stream()
                        .limit(MAX_TABLES)
                        .map(
                                held ->
                                        TablesApi.Name.of(
                                                held.buckets().get(0).bucket().tableId(),
                                                held.table()))
                        .toList());
    }

    private static String text(Entry lease) {
        return Stream.concat(
                        Stream.of(lease.name(), lease.run(), lease.owner()),
                        lease.tables().stream().map(table -> table.database() + "." + table.name()))
                .collect(Collectors.joining("\n"));
    }
}
