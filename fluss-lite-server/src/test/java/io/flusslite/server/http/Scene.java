package io.flusslite.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.TableWriter;
import io.flusslite.common.admin.Database;
import io.flusslite.common.admin.Health;
import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.protocol.LeaseMessages.Acquire;
import io.flusslite.common.protocol.LeaseMessages.Want;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.type.DataType;
import io.flusslite.server.node.Node;
import io.flusslite.server.node.TestCluster;
import io.flusslite.server.node.TestNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * A cluster of two with a past: snapshots, leases, and remote segments that overlap after a
 * failover.
 */
final class Scene implements AutoCloseable {
    static final String HOSTILE = "<img src=x onerror=alert(1)>\"'&amp;\\/../%00#?";
    static final long BEYOND_DOUBLES = (1L << 53) + 1;
    static final int ORDERS = 24_000;

    private static final String[] SETTINGS = {
        "log.replica.min-in-sync-replicas-number=1", "log.durability=os"
    };

    final TestCluster cluster;
    final FlussLiteClient client;
    final Node coordinator;
    Node other;
    TableInfo orders;

    Scene(Path folder) {
        cluster = new TestCluster(folder);
        coordinator = cluster.start(0, SETTINGS);
        client = FlussLiteClient.connect(cluster.address(0));
        client.admin().databases();
    }

    /** The lease "daily-report" holds the first snapshots, and "fraud-check" is less far behind. */
    void play() {
        other = cluster.start(1, SETTINGS);
        client.admin().createDatabase(Database.named("shop"));
        Schema schema =
                Schema.builder()
                        .column("order_id", DataType.INT)
                        .column("customer", DataType.STRING)
                        .column("cents", DataType.BIGINT)
                        .primaryKey("order_id")
                        .build();
        orders =
                client.admin()
                        .createTable(
                                new TablePath("shop", "orders"),
                                TableDefinition.of(
                                        schema,
                                        Map.of(
                                                "bucket.num",
                                                "2",
                                                "table.replication.factor",
                                                "2")));
        writeAndTier(0, 5_000);
        client.admin().snapshot(orders);
        lease("daily-report", "Daily revenue report", orders, Want::latest);
        cluster.stop(1);
        writeAndTier(5_000, 9_000);
        other = cluster.start(1, SETTINGS);
        TestNode.eventually(
                () ->
                        assertThat(client.cluster().buckets(orders))
                                .allMatch(bucket -> bucket.health() == Health.HEALTHY));
        writeAndTier(9_000, 14_000);
        client.admin().snapshot(orders);
        writeAndTier(14_000, 19_000);
        client.admin().snapshot(orders);
        write(19_000, ORDERS);
        lease("fraud-check", "Fraud check", orders, bucket -> Want.log(bucket, 10_600));
    }

    /** A table, and a lease on it, in which every name looks like markup. */
    TableInfo addHostile() {
        Schema schema =
                Schema.builder()
                        .column(new DataType.Field(HOSTILE, DataType.STRING, Optional.of(HOSTILE)))
                        .column("</td>\u202e", DataType.INT)
                        .build();
        TableInfo table =
                client.admin()
                        .createTable(
                                new TablePath("fluss", HOSTILE),
                                new TableDefinition(
                                        schema,
                                        List.of(HOSTILE),
                                        Map.of("bucket.num", "10", HOSTILE, HOSTILE),
                                        Optional.of(HOSTILE),
                                        Map.of()));
        long partition = client.admin().createPartition(table, List.of(HOSTILE)).id();
        acquire(
                new LeaseId(HOSTILE, ".."),
                HOSTILE,
                List.of(Want.log(table.buckets(partition).get(0), BEYOND_DOUBLES)));
        return table;
    }

    void write(int from, int to) {
        try (TableWriter writer = client.newWriter(orders)) {
            IntStream.range(from, to)
                    .forEach(
                            id ->
                                    writer.append(
                                            id,
                                            "customer " + id * 7_919 % 1_000,
                                            id * 31L % 20_000));
        }
    }

    void lease(String name, String job, TableInfo table, Function<BucketId, Want> want) {
        acquire(new LeaseId(name, "7f3a9c"), job, table.buckets(0).stream().map(want).toList());
    }

    List<String> leaseNames() {
        return client.admin().leases().stream().map(lease -> lease.id().name()).toList();
    }

    @Override
    public void close() {
        client.close();
        cluster.close();
    }

    private void acquire(LeaseId id, String job, List<Want> wants) {
        client.leases().acquire(new Acquire(id, job, OptionalLong.empty(), wants)).join();
    }

    private void writeAndTier(int from, int to) {
        write(from, to);
        client.admin().tier(orders);
    }
}
