package io.flusslite.e2e.tier;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.client.Admin;
import io.flusslite.client.TableWriter;
import io.flusslite.common.admin.LogBounds;
import io.flusslite.common.admin.Snapshot;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.e2e.Testbed;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** On a server that takes no snapshot by itself while the tests run. */
class AlterAndSnapshotIT {
    @RegisterExtension
    @Order(1)
    final TieredTable log = new TieredTable();

    @RegisterExtension
    @Order(2)
    final Testbed bed = new Testbed();

    private final TablePath path = new TablePath("fluss", "keyed");
    private TableEnvironment sql;

    @BeforeEach
    void createTable() {
        sql = bed.batchSql(1);
        sql.executeSql(
                "CREATE CATALOG tiered WITH ('type' = 'fluss-lite', 'bootstrap.servers' = '%s')"
                        .formatted(log.bootstrapServers()));
        sql.useCatalog("tiered");
        sql.executeSql(
                "CREATE TABLE keyed (id INT PRIMARY KEY NOT ENFORCED, word STRING) DISTRIBUTED INTO 2 BUCKETS WITH ('team' = 'a')");
    }

    @AfterEach
    void dropTable() {
        log.client().admin().dropTable(path);
    }

    @Test
    void setAndResetChangeOptionsAndKeepTheRows() throws Exception {
        upsert(1, "before");
        sql.executeSql(
                "ALTER TABLE keyed SET ('table.kv.compression' = 'ZSTD', 'table.log.ttl' = '30d', 'scan.parallelism' = '2')");
        sql.executeSql("ALTER TABLE keyed RESET ('team', 'scan.parallelism', 'sink.parallelism')");
        upsert(2, "after");

        assertThat(table().definition().options())
                .isEqualTo(
                        Map.of(
                                "bucket.num",
                                "2",
                                "table.kv.compression",
                                "ZSTD",
                                "table.log.ttl",
                                "30d"));
        assertThat(Testbed.rows(sql.executeSql("SELECT * FROM keyed")))
                .containsExactlyInAnyOrder(Row.of(1, "before"), Row.of(2, "after"));
    }

    @Test
    void aRefusedAlterChangesNothing() {
        TableInfo before = table();
        assertRefused(
                "ALTER TABLE keyed SET ('team' = 'b', 'bucket.num' = '3')",
                "'bucket.num' of fluss.keyed cannot change");
        assertRefused("ALTER TABLE keyed RESET ('bucket.num')", "cannot change");
        assertRefused("ALTER TABLE keyed SET ('table.log.ttl' = 'long')", "table.log.ttl");
        assertRefused(
                "ALTER TABLE keyed SET ('scan.paralelism' = '2')",
                "Did you mean 'scan.parallelism'?");
        assertRefused("ALTER TABLE keyed RESET ('table.log.tll')", "Did you mean 'table.log.ttl'?");
        assertRefused("ALTER TABLE keyed SET ('database' = 'other')", "says where a table is");
        assertRefused("ALTER TABLE keyed DROP PRIMARY KEY", "The primary key cannot change");
        assertThat(table()).isEqualTo(before);
    }

    @Test
    void aSnapshotHoldsEveryEarlierWriteWhenTheCallReturns() throws Exception {
        IntStream.range(0, 10).forEach(id -> upsert(id, "word"));
        Admin admin = log.client().admin();
        List<BucketId> buckets = table().buckets(Partition.WHOLE_TABLE.id());
        assertThat(buckets).allMatch(bucket -> admin.snapshots(bucket).isEmpty());

        assertThat(Testbed.rows(sql.executeSql("CALL sys.snapshot('fluss.keyed')"))).hasSize(1);

        for (LogBounds bounds : admin.logBounds(buckets)) {
            assertThat(admin.snapshots(bounds.bucket()))
                    .extracting(Snapshot::logOffset)
                    .containsExactly(bounds.endOffset());
        }
        assertRefused("CALL sys.snapshot('keyed')", "Write DATABASE.TABLE");
        assertRefused("CALL sys.snapshot('fluss.none')", "fluss.none");
        assertRefused("CALL sys.snapshot('" + log.info().path() + "')", "is a log table");
    }

    private void assertRefused(String statement, String words) {
        assertThatThrownBy(() -> sql.executeSql(statement), statement)
                .hasStackTraceContaining(words);
    }

    private void upsert(int id, String word) {
        try (TableWriter writer = log.client().newWriter(table())) {
            writer.upsert(id, word);
        }
    }

    private TableInfo table() {
        return log.client().admin().table(path);
    }
}
