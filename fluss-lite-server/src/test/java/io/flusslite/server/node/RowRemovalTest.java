package io.flusslite.server.node;

import static io.flusslite.server.node.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.client.Admin;
import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.TableWriter;
import io.flusslite.common.admin.LogBounds;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.protocol.LeaseMessages;
import io.flusslite.common.protocol.TruncateMessages;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.server.WordTable;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Row TTL and truncation. */
class RowRemovalTest {
    private static final String OFTEN = "kv.ttl.check-interval=20ms";

    @TempDir Path folder;

    @Test
    void rowsExpireWithoutWritesWhateverTheTableSaysOfDeletes() {
        try (TestNode node = new TestNode(folder, OFTEN)) {
            TableInfo table =
                    node.create(
                            WordTable.KEYED,
                            "table.kv.ttl=1h",
                            "table.merge-engine=first_row",
                            "table.delete.behavior=disable");
            assertThat(table.definition().changeKinds())
                    .containsExactlyInAnyOrder(ChangeKind.INSERT, ChangeKind.DELETE);
            node.write(0, 20_000, "oak");
            node.close();
            node.start();
            assertThat(count(node)).isEqualTo(20_000);

            admin(node).alterOptions(table, Map.of("table.kv.ttl", "100ms"), List.of());
            eventually(() -> assertThat(count(node)).isZero());
            assertThat(node.scan(20_000, "id", "word")).isEqualTo(deletes(20_000));

            node.write(7, 8, "elm");
            eventually(
                    () ->
                            assertThat(node.scan(40_000, "id", "word"))
                                    .containsExactly("+I[7, elm]", "-D[7, elm]"));
            assertThatThrownBy(
                            () ->
                                    admin(node)
                                            .alterOptions(table, Map.of(), List.of("table.kv.ttl")))
                    .hasMessageContaining("not added or removed");
            assertThatThrownBy(() -> admin(node).truncate(table))
                    .hasMessageContaining("= 'disable'");
            assertThatThrownBy(() -> node.create(WordTable.PLAIN, "table.kv.ttl=1h"))
                    .hasMessageContaining("for tables with a primary key");
        }
    }

    @Test
    void aNewLeaderExpiresWhatTheOldOneWrote() {
        try (TestCluster cluster = new TestCluster(folder)) {
            for (int id = 0; id < 2; id++) {
                cluster.start(id, OFTEN, "log.replica.min-in-sync-replicas-number=1");
            }
            try (FlussLiteClient client =
                    FlussLiteClient.connect(Map.of("bootstrap.servers", cluster.address(1)))) {
                TableInfo table =
                        client.admin()
                                .createTable(
                                        new TablePath("fluss", "words"),
                                        TableDefinition.of(
                                                WordTable.KEYED,
                                                TestNode.parse(
                                                        "bucket.num=2",
                                                        "table.replication.factor=2",
                                                        "table.kv.ttl=1h")));
                try (TableWriter writer = client.newWriter(table)) {
                    IntStream.range(0, 100).forEach(id -> writer.append(id, "oak"));
                }
                cluster.stop(0);
                client.admin().alterOptions(table, Map.of("table.kv.ttl", "1ms"), List.of());

                eventually(
                        () ->
                                assertThat(client.admin().rowCounts(table.buckets(0)))
                                        .containsExactly(0L, 0L));
                assertThat(
                                client.admin().logBounds(table.buckets(0)).stream()
                                        .mapToLong(LogBounds::endOffset)
                                        .sum())
                        .isEqualTo(200);
            }
        }
    }

    @Test
    void truncatingAKeyedTableDeletesEachRowAndARepeatedStepNoMore() {
        try (TestNode node = new TestNode(folder)) {
            TableInfo table = node.create(WordTable.KEYED);
            admin(node).truncate(table);
            node.write(0, 20_000, "oak");

            admin(node).truncate(table);

            assertThat(node.scan(20_000, "id", "word")).isEqualTo(deletes(20_000));
            var step = new TruncateMessages.ClearRows(node.bucket(), 5, 1, new byte[0]);
            node.write(0, 1, "elm");
            node.exchange(Api.CLEAR_ROWS, step, List.of());
            node.write(1, 2, "fir");
            node.exchange(Api.CLEAR_ROWS, step, List.of());
            assertThat(node.scan(40_000, "id", "word"))
                    .containsExactly("+I[0, elm]", "-D[0, elm]", "+I[1, fir]");
            assertThatThrownBy(() -> cut(node, 1)).hasMessageContaining("depend on its log");
        }
    }

    @Test
    void truncatingALogTableOutlastsLeasesTheRemoteTierAndARestart() {
        try (TestNode node =
                new TestNode(
                        folder,
                        "remote.log.task-interval-duration=50ms",
                        "remote.log.delete-delay=0s")) {
            TableInfo table = node.create(WordTable.PLAIN);
            node.write(0, 100, "oak");
            admin(node).tier(table);
            node.write(100, 110, "oak");
            node.acquire(
                    "reader",
                    new LeaseMessages.Want(
                            node.bucket(), LeaseMessages.Choice.LOG_ONLY, 0, OptionalLong.empty()));

            admin(node).truncate(table);

            assertThat(count(node)).isZero();
            eventually(() -> assertThat(node.manifest().segments()).isEmpty());
            node.write(0, 1, "elm");
            node.close();
            node.start();
            cut(node, 110);
            assertThat(node.bounds().startOffset()).isEqualTo(110);
            assertThat(node.scan(110, "id", "word")).containsExactly("+I[0, elm]");
            assertThatThrownBy(() -> node.scan(109, "id"))
                    .isInstanceOfSatisfying(
                            FlussLiteException.class,
                            e -> assertThat(e.code()).isEqualTo(ErrorCode.OFFSET_OUT_OF_RANGE));
        }
    }

    private static void cut(TestNode node, long offset) {
        node.exchange(
                Api.CUT_LOGS,
                new TruncateMessages.CutLogs(
                        List.of(new DataMessages.BucketOffset(node.bucket(), offset))),
                List.of());
    }

    private static List<String> deletes(int count) {
        return IntStream.range(0, count).mapToObj(id -> "-D[" + id + ", oak]").toList();
    }

    private static long count(TestNode node) {
        return admin(node).rowCounts(List.of(node.bucket())).get(0);
    }

    private static Admin admin(TestNode node) {
        return node.client().admin();
    }
}
