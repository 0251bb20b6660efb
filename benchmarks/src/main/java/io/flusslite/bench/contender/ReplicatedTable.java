package io.flusslite.bench.contender;

import io.flusslite.bench.data.Checksum;
import io.flusslite.bench.data.Layout;
import io.flusslite.bench.data.Row;
import io.flusslite.bench.process.Patience;
import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.TableWriter;
import io.flusslite.common.admin.ClusterStatus;
import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.admin.NodeStatus;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.ClusterMessages.FindLeaders;
import io.flusslite.common.protocol.LeaseMessages.Acquire;
import io.flusslite.common.protocol.LeaseMessages.Renew;
import io.flusslite.common.protocol.LeaseMessages.Want;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;

/** A table on a cluster of fluss-lite, with one client and one writer that outlive every fault. */
public final class ReplicatedTable implements AutoCloseable {
    private static final LeaseId LEASE = new LeaseId("drill", "1");
    private static final Duration HEALTH_PAUSE = Duration.ofMillis(250);

    private final FlussLiteTable table;
    private final Layout layout;
    private final FlussLiteClient client;
    private final TableWriter writer;

    ReplicatedTable(FlussLiteTable table, Layout layout) {
        this.table = table;
        this.layout = layout;
        client = table.client();
        writer = table.newWriter();
        awaitHealthy();
    }

    /** Returns when every row is acknowledged. */
    public void write(List<Row> rows) {
        table.write(writer, rows);
        writer.flush();
    }

    /** The rows in the log, by the word of every bucket's leader. */
    public long logRows() {
        return table.logRows();
    }

    public void verifyLog(Checksum expected) {
        table.verifyLog(layout, expected);
    }

    /** Holds the log of every bucket. */
    public void acquireLease() {
        List<Want> wants = table.buckets().stream().map(bucket -> Want.log(bucket, 0)).toList();
        Patience.join(
                client.leases()
                        .acquire(new Acquire(LEASE, "benchmark", OptionalLong.empty(), wants)));
    }

    /** Throws unless the coordinator knows the lease. */
    public void renewLease() {
        if (!Patience.join(client.leases().renew(new Renew(LEASE, List.of()))).known()) {
            throw new IllegalStateException("Wrong result: the coordinator has lost the lease.");
        }
    }

    public int coordinator() {
        return client.cluster().status().coordinator();
    }

    /** Any node answers this, so it needs no coordinator. */
    public boolean isSeenAsUp(int node) {
        return Patience.join(client.call(Api.FIND_LEADERS, new FindLeaders(List.of())))
                .nodes()
                .stream()
                .anyMatch(up -> up.id() == node);
    }

    /** Whether other nodes coordinate the cluster and lead all of its buckets. */
    public boolean isLedWithout(int node) {
        ClusterStatus status = client.cluster().status();
        int led =
                status.nodes().stream()
                        .filter(other -> other.id() != node)
                        .mapToInt(NodeStatus::leaders)
                        .sum();
        return status.coordinator() != node && led == status.buckets();
    }

    /** Waits until every node is up, in sync, and leads its share. */
    public void awaitHealthy() {
        Patience.until(
                "the cluster to be healthy",
                HEALTH_PAUSE,
                () -> {
                    ClusterStatus status = client.cluster().status();
                    return status.troubles().isEmpty()
                            && status.nodes().stream().allMatch(NodeStatus::up);
                });
    }

    @Override
    public void close() {
        try (table) {
            writer.close();
        }
    }
}
