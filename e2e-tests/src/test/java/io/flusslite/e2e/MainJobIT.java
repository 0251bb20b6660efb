package io.flusslite.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.MapDifference;
import com.google.common.collect.Maps;
import io.flusslite.common.admin.Snapshot;
import io.flusslite.common.table.BucketId;
import io.flusslite.testkit.flink.Recording;
import io.flusslite.testkit.flink.RunningJob;
import io.flusslite.testkit.junit.FlussLite;
import io.flusslite.testkit.junit.Lease;
import io.flusslite.testkit.junit.TestTable;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * The job that fluss-lite exists for, from start to end, on a real server and a real Flink cluster.
 * If you are new here, read this first.
 *
 * <p>One job writes TPC-H's orders to a primary-key table. Another reads the table's snapshot and
 * then its changelog. That one is stopped with a savepoint in the middle of the snapshot, and
 * restored when the server, which retains one snapshot here, has long moved on. Its lease is what
 * has kept the old snapshot.
 */
class MainJobIT {
    private static final int BUCKETS = 4;
    private static final int ORDERS = 30_000;
    private static final int ROWS_BEFORE_THE_STOP = 5_000;

    @RegisterExtension final FlussLite lite = Testbed.sharedOptions().build();

    private final TestTable table = lite.table("orders");
    private final TpchOrders orders = new TpchOrders();

    @Test
    void aReadStoppedMidSnapshotRestoresExactly() throws Exception {
        // 1. A job loads the table, and the server takes a snapshot of each bucket.
        lite.sql()
                .execute(
                        """
                        CREATE TABLE orders (
                          order_key BIGINT, customer_key BIGINT, status STRING,
                          total_price DECIMAL(15, 2), order_date DATE, remark STRING,
                          PRIMARY KEY (order_key) NOT ENFORCED
                        ) DISTRIBUTED BY (order_key) INTO %d BUCKETS
                        """
                                .formatted(BUCKETS));
        List<Row> loaded = orders.place(ORDERS);
        startWriting(loaded).awaitFinished();
        Map<BucketId, Snapshot> first = table.snapshot();

        // 2. A second job reads it, while orders change. The test holds it after fewer rows than
        // any one bucket has, so it cannot have finished a snapshot. It has leased all four.
        assertThat(first.values())
                .hasSize(BUCKETS)
                .allMatch(snapshot -> snapshot.rowCount() > ROWS_BEFORE_THE_STOP);
        Recording<Row> output = lite.flink().recording();
        StreamExecutionEnvironment env = lite.env(2);
        lite.holdAfter(ROWS_BEFORE_THE_STOP, env);
        RunningJob reader = startReading(env, output);
        reader.awaitThat(() -> assertThat(output.size()).isEqualTo(ROWS_BEFORE_THE_STOP));
        reader.awaitThat(() -> assertThat(table.leasedSnapshots()).isEqualTo(ids(first)));
        startWriting(orders.change()).awaitFinished();
        table.snapshot();

        // 3. It is stopped with a savepoint.
        String savepoint = reader.stopWithSavepoint();
        assertThat(output.rows())
                .hasSize(ROWS_BEFORE_THE_STOP)
                .allMatch(row -> row.getKind() == RowKind.INSERT);

        // 4. Orders go on changing, and newer snapshots replace all but the leased ones.
        startWriting(orders.change()).awaitFinished();
        Map<BucketId, Snapshot> newest = table.snapshot();
        assertThat(table.snapshots())
                .allSatisfy(
                        (bucket, kept) ->
                                assertThat(kept)
                                        .containsExactly(first.get(bucket), newest.get(bucket)));
        assertThat(table.leasedSnapshots()).isEqualTo(ids(first));

        // 5. The job is restored at another parallelism, while a third round of changes is written.
        RunningJob writer = startWriting(orders.change());
        RunningJob restored = startReading(lite.restoringEnv(savepoint, 3), output);
        writer.awaitFinished();
        table.assertRows(orders.current().values());

        // 6. Its output is exact: every row of the first snapshot and every change since, once
        // each, in an order that is a valid changelog and ends at the table's rows.
        int changes = table.changelog().size();
        restored.awaitThat(() -> assertThat(output.size()).isEqualTo(changes));
        assertThat(Maps.difference(TpchOrders.replay(output.rows()), orders.current()))
                .matches(MapDifference::areEqual);
        assertThat(new HashSet<>(output.rows()).containsAll(loaded))
                .as("the first snapshot was read whole")
                .isTrue();

        // 7. A checkpoint covers the end of the snapshots, so they are released, and then retired.
        // What is left is the running job's lease.
        table.awaitLeases(Lease.open().holdingOnlyLog());
        restored.awaitThat(
                () ->
                        assertThat(table.snapshots())
                                .allSatisfy(
                                        (bucket, kept) ->
                                                assertThat(kept)
                                                        .hasSize(1)
                                                        .doesNotContain(first.get(bucket))));
        assertThat(lite.leases()).hasSize(1);
    }

    private RunningJob startWriting(List<Row> changes) {
        StreamExecutionEnvironment env = lite.env(2);
        return lite.sql()
                .job(
                        lite.sql()
                                .on(env)
                                .fromChangelogStream(
                                        env.fromData(changes, TpchOrders.ROW_TYPE),
                                        Schema.newBuilder().primaryKey("f0").build(),
                                        ChangelogMode.all())
                                .executeInsert("orders"));
    }

    private RunningJob startReading(StreamExecutionEnvironment env, Recording<Row> output)
            throws Exception {
        env.enableCheckpointing(500);
        StreamTableEnvironment sql = lite.sql().on(env);
        output.record(sql.toChangelogStream(sql.sqlQuery("SELECT * FROM orders")));
        return lite.start(env);
    }

    private static Map<BucketId, Set<Long>> ids(Map<BucketId, Snapshot> snapshots) {
        return Maps.transformValues(snapshots, snapshot -> Set.of(snapshot.id()));
    }
}
