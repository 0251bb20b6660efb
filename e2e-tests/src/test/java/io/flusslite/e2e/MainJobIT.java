package io.flusslite.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.MapDifference;
import com.google.common.collect.Maps;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.protocol.LeaseMessages.Snapshot;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Partition;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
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

    @RegisterExtension final Testbed bed = new Testbed();

    private final TpchOrders orders = new TpchOrders();

    /** What the reading job has emitted, across its stop. */
    private final Recording<Row> output = new Recording<>();

    @Test
    void aReadStoppedMidSnapshotRestoresExactly() throws Exception {
        // 1. A job loads the table, and the server takes a snapshot of each bucket.
        bed.streamingSql(1)
                .executeSql(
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
        Map<BucketId, Snapshot> first = awaitSnapshotsOfAllWrites();

        // 2. A second job reads it, while orders change. The test holds it after fewer rows than
        // any one bucket has, so it cannot have finished a snapshot. It has leased all four.
        assertThat(first.values()).allMatch(snapshot -> snapshot.rowCount() > ROWS_BEFORE_THE_STOP);
        output.holdAfter(ROWS_BEFORE_THE_STOP);
        RunningJob reader = startReading(bed.env(2));
        reader.awaitThat(() -> assertThat(output.size()).isEqualTo(ROWS_BEFORE_THE_STOP));
        reader.awaitThat(() -> assertThat(leasedSnapshots()).isEqualTo(ids(first)));
        startWriting(orders.change()).awaitFinished();
        awaitSnapshotsOfAllWrites();

        // 3. It is stopped with a savepoint.
        String savepoint = reader.stopWithSavepoint();
        assertThat(output.rows())
                .hasSize(ROWS_BEFORE_THE_STOP)
                .allMatch(row -> row.getKind() == RowKind.INSERT);

        // 4. Orders go on changing, and newer snapshots replace all but the leased ones.
        startWriting(orders.change()).awaitFinished();
        Map<BucketId, Snapshot> newest = awaitSnapshotsOfAllWrites();
        for (BucketId bucket : first.keySet()) {
            Testbed.eventually()
                    .untilAsserted(
                            () ->
                                    assertThat(snapshots(bucket))
                                            .containsExactly(
                                                    first.get(bucket), newest.get(bucket)));
        }
        assertThat(leasedSnapshots()).isEqualTo(ids(first));

        // 5. The job is restored at another parallelism, while a third round of changes is written.
        RunningJob writer = startWriting(orders.change());
        output.resume();
        RunningJob restored = startReading(bed.restoringEnv(savepoint, 3));
        writer.awaitFinished();

        // 6. Its output is exact: every row of the first snapshot and every change since, once
        // each,
        // in an order that is a valid changelog and ends at the table's rows.
        long changes = logEnds().values().stream().mapToLong(Long::longValue).sum();
        restored.awaitThat(() -> assertThat((long) output.size()).isEqualTo(changes));
        assertThat(Maps.difference(TpchOrders.replay(output.rows()), orders.current()))
                .matches(MapDifference::areEqual);
        assertThat(new HashSet<>(output.rows()).containsAll(loaded))
                .as("the first snapshot was read whole")
                .isTrue();

        // 7. A checkpoint covers the end of the snapshots, so they are released, and then retired.
        restored.awaitThat(() -> assertThat(leasedSnapshots()).isEmpty());
        for (BucketId bucket : first.keySet()) {
            restored.awaitThat(
                    () ->
                            assertThat(snapshots(bucket))
                                    .hasSize(1)
                                    .doesNotContain(first.get(bucket)));
        }
        assertThat(bed.leases()).as("the running job's lease, which now holds only log").hasSize(1);
    }

    private RunningJob startWriting(List<Row> changes) {
        StreamExecutionEnvironment env = bed.env(2);
        return bed.job(
                bed.sql(env)
                        .fromChangelogStream(
                                env.fromData(changes, TpchOrders.ROW_TYPE),
                                Schema.newBuilder().primaryKey("f0").build(),
                                ChangelogMode.all())
                        .executeInsert("orders"));
    }

    private RunningJob startReading(StreamExecutionEnvironment env) throws Exception {
        env.enableCheckpointing(500);
        StreamTableEnvironment sql = bed.sql(env);
        output.record(sql.toChangelogStream(sql.sqlQuery("SELECT * FROM orders")));
        return bed.start(env);
    }

    /** Waits until each bucket has a snapshot at the end of its log, and returns those. */
    private Map<BucketId, Snapshot> awaitSnapshotsOfAllWrites() {
        Map<BucketId, Snapshot> found = new HashMap<>();
        logEnds()
                .forEach(
                        (bucket, end) ->
                                found.put(
                                        bucket,
                                        Testbed.eventually()
                                                .until(
                                                        () ->
                                                                snapshots(bucket).stream()
                                                                        .filter(
                                                                                snapshot ->
                                                                                        snapshot
                                                                                                        .logOffset()
                                                                                                == end)
                                                                        .findAny(),
                                                        Optional::isPresent)
                                                .orElseThrow()));
        return found;
    }

    private Map<BucketId, Long> logEnds() {
        List<BucketId> buckets =
                bed.client().admin().table(bed.path("orders")).buckets(Partition.WHOLE_TABLE.id());
        return bed.client().admin().offsets(buckets).stream()
                .collect(
                        Collectors.toMap(
                                DataMessages.LogBounds::bucket, DataMessages.LogBounds::endOffset));
    }

    private List<Snapshot> snapshots(BucketId bucket) {
        return bed.client().admin().snapshots(bucket);
    }

    /** The id of the snapshot that a lease holds, for each bucket that has one. */
    private Map<BucketId, Long> leasedSnapshots() {
        Map<BucketId, Long> held = new HashMap<>();
        bed.leases().stream()
                .flatMap(lease -> lease.tables().stream())
                .flatMap(table -> table.buckets().stream())
                .forEach(entry -> entry.snapshotId().ifPresent(id -> held.put(entry.bucket(), id)));
        return held;
    }

    private static Map<BucketId, Long> ids(Map<BucketId, Snapshot> snapshots) {
        return snapshots.entrySet().stream()
                .collect(Collectors.toMap(Map.Entry::getKey, entry -> entry.getValue().id()));
    }
}
