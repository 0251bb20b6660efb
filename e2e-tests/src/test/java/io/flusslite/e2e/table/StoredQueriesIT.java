package io.flusslite.e2e.table;

import static io.flusslite.e2e.table.Tables.rows;
import static io.flusslite.e2e.table.Tables.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.admin.Database;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.e2e.Testbed;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.flink.table.api.PlanReference;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Views, tables that are made from a query, and what else a catalog keeps beside stored columns.
 */
class StoredQueriesIT {
    @RegisterExtension final Testbed bed = new Testbed();
    private final Tables tables = new Tables(bed);
    private TableEnvironment sql;

    @BeforeEach
    void connect() {
        sql = bed.batchSql(1);
    }

    @Test
    void viewsOutliveTheirSession() throws Exception {
        run(
                sql,
                "CREATE TABLE t (n INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts)",
                "CREATE VIEW v (twice, ts, span, p) COMMENT 'it''s doubled' AS SELECT n * 2, ts, INTERVAL '1' DAY, PROCTIME() FROM t",
                "CREATE VIEW IF NOT EXISTS v AS SELECT 1");
        tables.append("t", 21, LocalDateTime.of(2030, 1, 1, 0, 0));
        TableEnvironment other = bed.batchSql(1);
        String ddl = show(other, "VIEW v");

        run(other, "DROP VIEW v", "DROP VIEW IF EXISTS v", ddl);

        assertThat(ddl).contains("`twice`", "it''s doubled");
        assertThat(rows(sql, "SELECT twice FROM v")).containsExactly("+I[42]");
        assertThat(
                        bed.streamingSql(1)
                                .explainSql(
                                        "SELECT COUNT(*) FROM TABLE(TUMBLE(TABLE v, DESCRIPTOR(ts), INTERVAL '1' HOUR)) GROUP BY window_start, window_end"))
                .contains("WindowAggregate");

        run(other, "ALTER VIEW v AS SELECT n + 1 AS more FROM t", "ALTER VIEW v RENAME TO w");

        assertThat(rows(sql, "SELECT more FROM w")).containsExactly("+I[22]");
        assertThat(rows(sql, "SHOW VIEWS")).containsExactly("+I[w]");
        assertThat(rows(sql, "SHOW TABLES")).containsExactly("+I[t]", "+I[w]");
        for (String clash :
                List.of(
                        "CREATE TABLE w (n INT)",
                        "CREATE VIEW t AS SELECT 1",
                        "ALTER VIEW w RENAME TO t")) {
            assertThatThrownBy(() -> run(sql, clash)).hasStackTraceContaining("already exists");
        }
    }

    @Test
    void aDatabaseIsAlteredAndGoesWithItsViews() throws Exception {
        run(
                sql,
                "CREATE DATABASE d COMMENT 'mine' WITH ('a' = '1', 'b' = '2')",
                "ALTER DATABASE d SET ('b' = '3')",
                "CREATE VIEW d.v AS SELECT 1");

        assertThat(bed.client().admin().databases())
                .contains(new Database("d", Optional.of("mine"), Map.of("a", "1", "b", "3")));
        assertThatThrownBy(() -> run(sql, "DROP DATABASE d")).hasStackTraceContaining("not empty");
        run(sql, "DROP DATABASE d CASCADE", "CREATE DATABASE d");
        assertThat(bed.client().admin().views("d")).isEmpty();
    }

    @Test
    void tablesAreMadeFromQueries() throws Exception {
        run(
                bed.streamingSql(1),
                """
                CREATE TABLE sums (PRIMARY KEY (k, p) NOT ENFORCED) DISTRIBUTED BY (k) INTO 2 BUCKETS PARTITIONED BY (p)
                AS SELECT k, p, SUM(n) AS n FROM (VALUES (1, 'a', 2), (1, 'a', 3), (2, 'b', 4)) AS v (k, p, n) GROUP BY k, p
                """);
        run(
                sql,
                "CREATE TABLE big (other STRING)",
                """
                CREATE OR REPLACE TABLE big (PRIMARY KEY (k, p) NOT ENFORCED) DISTRIBUTED INTO 3 BUCKETS PARTITIONED BY (p)
                AS SELECT * FROM sums WHERE n > 4
                """);

        assertThat(tables.log("big")).containsExactly("+I[1, a, 5]");
        assertThat(List.of(tables.info("sums"), tables.info("big")))
                .allMatch(table -> table.schema().primaryKey().equals(List.of("k", "p")))
                .allMatch(table -> table.definition().partitionKey().equals(List.of("p")))
                .extracting(TableInfo::bucketCount)
                .containsExactly(2, 3);
    }

    @Test
    void theCatalogsClientOptionsAreInNoTableAndNoPlan() throws Exception {
        run(
                sql,
                "CREATE CATALOG tuned WITH ('type' = 'fluss-lite', 'bootstrap.servers' = '%s', 'default-database' = '%s', 'client.request-timeout' = '41s', 'client.connect-timeout' = '42s')"
                        .formatted(bed.bootstrapServers(), bed.database()),
                "USE CATALOG tuned",
                """
                CREATE TABLE t (o BIGINT METADATA FROM 'offset' COMMENT 'where', n INT, m AS n + 1, `timestamp` TIMESTAMP_LTZ(3) METADATA VIRTUAL)
                WITH ('client.connect-timeout' = '42s')
                """,
                "CREATE TABLE plain (n INT)",
                "CREATE TEMPORARY TABLE single (n INT) WITH ('connector' = 'datagen', 'number-of-rows' = '1')");
        TableDefinition first = tables.info("t").definition();
        String ddl = show(sql, "TABLE t");
        run(sql, "DROP TABLE t", ddl);

        assertThat(ddl)
                .doesNotContain("41s")
                .containsSubsequence(
                        "METADATA FROM 'offset' VIRTUAL COMMENT 'where'",
                        "`n`",
                        "`m`",
                        "`timestamp`",
                        "42s");
        assertThat(tables.info("t").definition()).isEqualTo(first);

        String plan = sql.compilePlanSql("INSERT INTO plain SELECT n FROM single").asJsonString();
        assertThat(plan).doesNotContain("41s");
        sql.loadPlan(PlanReference.fromJsonString(plan)).execute().await();
        assertThat(tables.log("plain")).hasSize(1);
    }

    @Test
    void aRowPastRetentionFailsItsJobWithoutRestarts() throws Exception {
        TableEnvironment restarting = bed.streamingSql(1);
        restarting.getConfig().set("restart-strategy.type", "exponential-delay");
        run(
                restarting,
                "CREATE TABLE t (n INT, d DATE) PARTITIONED BY (d) WITH ('table.auto-partition.enabled' = 'true')");

        assertThat(rows(sql, "SHOW PARTITIONS t")).hasSize(2);
        assertThatThrownBy(
                        () ->
                                restarting
                                        .executeSql("INSERT INTO t VALUES (1, DATE '2001-01-01')")
                                        .await(Testbed.PATIENCE.toSeconds(), TimeUnit.SECONDS))
                .hasStackTraceContaining("Partition [2001-01-01] is past retention");
    }

    private static String show(TableEnvironment session, String what) throws Exception {
        return Testbed.rows(session.executeSql("SHOW CREATE " + what)).get(0).getFieldAs(0);
    }
}
