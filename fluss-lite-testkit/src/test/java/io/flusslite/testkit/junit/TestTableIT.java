package io.flusslite.testkit.junit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.admin.Snapshot;
import io.flusslite.common.protocol.LeaseMessages;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.type.DataType;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Filling tables and asserting on them, without Flink. */
class TestTableIT {
    static final TableDefinition STOCK =
            TableDefinition.of(
                    Schema.builder()
                            .column("item_id", DataType.BIGINT)
                            .column("name", DataType.STRING)
                            .primaryKey("item_id")
                            .build(),
                    Map.of("bucket.num", "2"));
    static final TableDefinition LOG =
            TableDefinition.of(
                    Schema.builder()
                            .column("n", DataType.INT)
                            .column("data", DataType.BYTES)
                            .build(),
                    Map.of());

    record Item(String name, int itemId) {}

    @RegisterExtension
    final FlussLite lite = FlussLite.builder().patience(Duration.ofMillis(200)).build();

    private final TestTable stock = lite.table("stock");

    @Test
    void valuesAndRecordsAreWrittenAndReadBack() {
        lite.createTable("stock", STOCK)
                .upsert(10, "nail")
                .upsert(new Item("bolt", 2), new Item("nut", 3))
                .upsert(4, null);
        stock.upsert(Row.of(2, "screw")).delete(3).delete(new Item("any", 4));

        stock.assertRows(new Item("screw", 2), Row.of(10, "nail"));
        assertThat(stock.rows()).containsExactly(Row.of(2L, "screw"), Row.of(10L, "nail"));
        stock.assertChangelog(
                Row.of(4, null),
                Change.delete(new Item(null, 4)),
                new Item("nut", 3),
                Row.ofKind(RowKind.DELETE, 3, "nut"),
                Row.of(10, "nail"),
                Change.insert(new Item("bolt", 2)),
                Change.updateBefore(new Item("bolt", 2)),
                Change.updateAfter(new Item("screw", 2)));
    }

    @Test
    void aFailureShowsWhatIsMissingUnexpectedAndChanged() {
        lite.createTable("stock", STOCK)
                .upsert(1, "nail")
                .upsert(2, "bolt")
                .upsert(2, "screw")
                .upsert(4, "same");

        assertThatThrownBy(
                        () ->
                                stock.awaitRows(
                                        Row.of(2, "bolt"), Row.of(3, "nut"), Row.of(4, "same")))
                .isExactlyInstanceOf(AssertionError.class)
                .hasMessage(
                        """
            The rows of fluss.stock differ (expected 3, found 3):
              key [1]: unexpected [1, nail]
              key [2]: expected [2, bolt], but was [2, screw]
              key [3]: missing [3, nut]
            (Gave up after 200 ms.)""");
        assertThatThrownBy(
                        () ->
                                stock.assertChangelog(
                                        Row.of(1, "nail"),
                                        Row.of(4, "same"),
                                        Row.of(2, "bolt"),
                                        Change.updateAfter(Row.of(2, "screw"))))
                .isExactlyInstanceOf(AssertionError.class)
                .hasMessage(
                        """
            The changes of fluss.stock differ (expected 4, found 5):
              key [2], change 2: expected +U[2, screw], but was -U[2, bolt]
              key [2], change 3: unexpected +U[2, screw]""");
        assertThatThrownBy(
                        () ->
                                stock.assertRows(
                                        IntStream.range(100, 1_100)
                                                .mapToObj(id -> new Item("x", id))
                                                .toList()))
                .hasMessageEndingWith("and 993 more");
    }

    @Test
    void aLogTablesRowsAreCounted() {
        byte[] data = {1, 2};
        TestTable log = lite.createTable("shop.log", LOG).append(1, data).append(Row.of(1, data));

        log.assertRows(Row.of(1, new byte[] {1, 2}), Row.of(1, data));
        log.assertChangelog(Row.of(1, data), Row.of(1, data));
        assertThatThrownBy(() -> log.assertRows(Row.of(1, data)))
                .hasMessageContaining("expected [1, x'0102'], but was 2 times [1, x'0102']");
        assertThatThrownBy(
                        () -> log.assertChangelog(Row.of(1, data), Change.delete(Row.of(1, data))))
                .hasMessageContaining("missing -D[1, x'0102']");
    }

    @Test
    void misuseIsRefusedWithTheFixAndWritesNothing() {
        TestTable log = lite.createTable("log", LOG);
        lite.createTable("stock", STOCK);

        assertThatThrownBy(() -> log.upsert(1, null)).hasMessageContaining("Use append");
        assertThatThrownBy(() -> log.delete(1)).hasMessageContaining("no primary key");
        assertThatThrownBy(() -> stock.append(1, "nail")).hasMessageContaining("Use upsert");
        assertThatThrownBy(() -> stock.upsertAll(List.of(Row.of(1, "nail"), Row.of(2, 2))))
                .hasMessageContainingAll("fluss.stock", "Column 'name'");
        assertThatThrownBy(() -> stock.upsertAll(List.of(Row.of(1, "nail"), Row.of(null, "bolt"))))
                .hasMessageContainingAll("Column 'item_id'", "NULL");
        assertThatThrownBy(() -> stock.assertRows(Row.of(1, "a"), Row.of(1, "b")))
                .hasMessageContaining("Two expected rows have the key [1]");
        assertThatThrownBy(lite::expireLeases).hasMessageContaining("no lease to expire");
        assertThatThrownBy(() -> FlussLite.create().client())
                .hasMessageContaining("@RegisterExtension");
        stock.assertRows();
    }

    @Test
    void onlyALeaseKeepsAnOlderSnapshotUntilItIsExpired() {
        lite.createTable("stock", STOCK).upsert(1, "nail");
        Map<BucketId, Snapshot> first = stock.snapshot();
        BucketId bucket = first.keySet().iterator().next();
        lease(lite, bucket);
        Snapshot second = stock.upsert(1, "bolt").snapshot().get(bucket);

        assertThat(stock.snapshots().get(bucket)).containsExactly(first.get(bucket), second);
        assertThat(stock.leasedSnapshots())
                .isEqualTo(Map.of(bucket, Set.of(first.get(bucket).id())));
        stock.assertLeases(Lease.open().named("mine").holdingSnapshots(1));
        lite.createTable("other", STOCK).assertLeases();
        assertThatThrownBy(() -> stock.awaitLeases(Lease.closed()))
                .hasMessageContainingAll(
                        "missing: closed", "unexpected: open, named 'mine', holding 1 snapshot(s)");

        lite.expireLeases();

        stock.assertLeases();
        assertThat(stock.snapshots().get(bucket)).containsExactly(second);
    }

    @Test
    void aHandleFollowsATableThatIsMadeAnew() {
        lite.createTable("stock", STOCK).upsert(1, "nail");
        lite.client().admin().dropTable(stock.path());
        lite.createTable("stock", STOCK);

        stock.upsert(2, "bolt").tier().assertRows(Row.of(2, "bolt"));
        assertThat(stock.snapshots().keySet())
                .anyMatch(
                        bucket ->
                                lite.client()
                                        .admin()
                                        .manifest(bucket)
                                        .endOffset()
                                        .equals(OptionalLong.of(1)));
    }

    static void lease(FlussLite lite, BucketId bucket) {
        lite.client()
                .leases()
                .acquire(
                        new LeaseMessages.Acquire(
                                new LeaseId("mine", "run"),
                                "a test",
                                OptionalLong.empty(),
                                List.of(LeaseMessages.Want.latest(bucket))))
                .join();
    }
}
