package io.flusslite.e2e.table;

import static io.flusslite.e2e.table.Tables.rows;
import static io.flusslite.e2e.table.Tables.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.protocol.LeaseMessages.Acquire;
import io.flusslite.common.protocol.LeaseMessages.Want;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.TableInfo;
import io.flusslite.e2e.Testbed;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CatalogIT {
    @RegisterExtension final Testbed bed = new Testbed();

    private final Tables tables = new Tables(bed);
    private TableEnvironment sql;

    @BeforeEach
    void connect() {
        sql = bed.batchSql(1);
    }

    @Test
    void databasesAreCreatedAndDropped() throws Exception {
        run(
                sql,
                "CREATE DATABASE `my shop` COMMENT 'sells things' WITH ('team' = 'sales')",
                "CREATE DATABASE IF NOT EXISTS `my shop`",
                "CREATE TABLE `my shop`.`größe` (n INT)");
        var database = sql.getCatalog(Testbed.CATALOG).orElseThrow().getDatabase("my shop");

        assertThat(database.getComment()).isEqualTo("sells things");
        assertThat(database.getProperties()).isEqualTo(Map.of("team", "sales"));
        assertThat(rows(sql, "SHOW TABLES FROM `my shop`")).containsExactly("+I[größe]");
        assertThatThrownBy(() -> run(sql, "CREATE DATABASE `my shop`"))
                .hasStackTraceContaining("already exists");
        assertThatThrownBy(() -> run(sql, "DROP DATABASE `my shop`"))
                .hasStackTraceContaining("not empty");

        run(
                sql,
                "DROP DATABASE `my shop` CASCADE",
                "DROP DATABASE IF EXISTS `my shop`",
                "DROP TABLE IF EXISTS never");
        assertThat(sql.listDatabases()).doesNotContain("my shop");
    }

    @Test
    void showCreateTableGivesTheSameTableAgain() throws Exception {
        run(
                sql,
                """
                CREATE TABLE readings (
                  `day` DATE, sensor VARCHAR(12) COMMENT 'it''s printed on the case',
                  fahrenheit AS celsius * 1.8 + 32 COMMENT 'for visitors', celsius DECIMAL(5, 1) NOT NULL,
                  taken TIMESTAMP_LTZ(3), tags MAP<STRING, ROW<a INT, b ARRAY<BYTES>>>, seen AS PROCTIME(),
                  WATERMARK FOR taken AS taken - INTERVAL '3' SECOND,
                  CONSTRAINT one_a_day PRIMARY KEY (sensor, `day`) NOT ENFORCED
                ) COMMENT 'the weather' DISTRIBUTED BY HASH (sensor) INTO 3 BUCKETS PARTITIONED BY (`day`)
                WITH ('table.log.ttl' = '2d', 'scan.startup.mode' = 'earliest', 'owner' = 'met office')
                """);
        TableInfo first = tables.info("readings");
        String ddl = showCreate("readings");
        run(sql, "CREATE TABLE twin LIKE readings", "DROP TABLE readings", ddl);

        assertThat(first.definition().options())
                .containsOnlyKeys(
                        "bucket.key", "bucket.num", "owner", "scan.startup.mode", "table.log.ttl");
        assertThat(first.bucketCount()).isEqualTo(3);
        assertThat(first.schema().columns())
                .extracting(Column::name)
                .containsExactly("day", "sensor", "celsius", "taken", "tags");
        assertThat(ddl)
                .containsSubsequence(
                        "printed on the case",
                        "`fahrenheit` AS",
                        "for visitors",
                        "`celsius` DECIMAL(5, 1) NOT NULL",
                        "PROCTIME()",
                        "WATERMARK",
                        "one_a_day",
                        "the weather",
                        "INTO 3 BUCKETS",
                        "PARTITIONED BY")
                .contains("'owner' = 'met office'");
        assertThat(tables.info("readings").definition()).isEqualTo(first.definition());
        assertThat(tables.info("twin").definition().options())
                .isEqualTo(first.definition().options());
        assertThat(tables.info("twin").schema()).isEqualTo(first.schema());
    }

    @Test
    void partitionsAreAddedWrittenListedAndDropped() throws Exception {
        run(
                sql,
                "CREATE TABLE sales (item STRING, yr INT, city STRING, PRIMARY KEY (item, yr, city) NOT ENFORCED) PARTITIONED BY (yr, city)",
                "ALTER TABLE sales ADD PARTITION (city = 'Graz', yr = '02030')",
                "ALTER TABLE sales ADD IF NOT EXISTS PARTITION (yr = 2030, city = 'Graz')",
                "INSERT INTO sales PARTITION (yr = 2031) (city, item) VALUES ('Graz', 'tea'), ('Linz', 'jam')");

        assertThat(rows(sql, "SHOW PARTITIONS sales PARTITION (city = 'Graz')"))
                .containsExactly("+I[yr=2030/city=Graz]", "+I[yr=2031/city=Graz]");
        assertThatThrownBy(
                        () ->
                                run(
                                        sql,
                                        "ALTER TABLE sales ADD PARTITION (yr = 2030, city = 'Graz')"))
                .hasStackTraceContaining("already exists");
        assertThatThrownBy(() -> run(sql, "ALTER TABLE sales DROP PARTITION (yr = 2031)"))
                .hasStackTraceContaining("partitioned by [yr, city]");
        assertThatThrownBy(
                        () ->
                                run(
                                        sql,
                                        "ALTER TABLE sales ADD PARTITION (yr = 'soon', city = 'Graz')"))
                .hasStackTraceContaining("'soon' is no value of partition column 'yr'");

        run(
                sql,
                "ALTER TABLE sales DROP PARTITION (yr = 2031, city = 'Graz')",
                "ALTER TABLE sales DROP IF EXISTS PARTITION (yr = 2031, city = 'Graz')");
        assertThat(rows(sql, "SELECT * FROM sales")).containsExactly("+I[jam, 2031, Linz]");
    }

    @Test
    void aTableIsUsedWithoutTheCatalog() throws Exception {
        run(
                sql,
                "CREATE TABLE pets (id INT, name VARCHAR(9), age INT, PRIMARY KEY (id) NOT ENFORCED)",
                "USE CATALOG default_catalog");
        run(
                sql,
                outside("whole", "id INT, name VARCHAR(9), age INT"),
                outside("part", "name STRING, id INT"),
                "INSERT INTO whole VALUES (1, 'Rex', 4)");
        assertThat(rows(sql, "SELECT * FROM part")).containsExactly("+I[Rex, 1]");

        run(
                sql,
                outside("typo", "nane STRING"),
                outside("wide", "age BIGINT"),
                outside("keyed", "age INT, PRIMARY KEY (age) NOT ENFORCED"));
        assertThatThrownBy(() -> run(sql, "SELECT * FROM typo"))
                .hasStackTraceContaining("Did you mean 'name'?");
        assertThatThrownBy(() -> run(sql, "SELECT * FROM wide"))
                .hasStackTraceContaining("column 'age' BIGINT, but the table has INT");
        assertThatThrownBy(() -> run(sql, "SELECT * FROM keyed"))
                .hasStackTraceContaining("primary key [age], but the table has [id]");
        assertThatThrownBy(() -> run(sql, "INSERT INTO part VALUES ('Tom', 2)"))
                .hasStackTraceContaining("the table has [id, name, age]");
    }

    @Test
    void theCatalogsClientOptionsReachItsTablesUnlessOverridden() throws Exception {
        run(
                sql,
                "CREATE TABLE parts (n INT, p INT) PARTITIONED BY (p)",
                """
                CREATE CATALOG strict WITH ('type' = 'fluss-lite', 'bootstrap.servers' = '%s', 'default-database' = '%s',
                  'client.writer.dynamic-create-partition.enabled' = 'false')
                """
                        .formatted(bed.bootstrapServers(), bed.database()),
                "USE CATALOG strict");

        assertThatThrownBy(() -> run(sql, "INSERT INTO parts VALUES (1, 1)"))
                .hasStackTraceContaining("dynamic-create-partition");
        run(
                sql,
                "INSERT INTO parts /*+ OPTIONS('client.writer.dynamic-create-partition.enabled' = 'true') */ VALUES (2, 2)");
        assertThat(tables.log("parts")).containsExactly("+I[2, 2]");
    }

    @Test
    void proceduresListAndDropLeases() throws Exception {
        run(sql, "CREATE TABLE held (n INT)");
        tables.append("held", 1);
        tables.append("held", 2);
        Want log = Want.log(tables.bounds("held").get(0).bucket(), 0);
        for (String run : List.of("a", "b", "c")) {
            bed.client()
                    .leases()
                    .acquire(
                            new Acquire(
                                    new LeaseId("nightly", run),
                                    "the report",
                                    OptionalLong.of(3_600_000),
                                    List.of(log)))
                    .join();
        }

        assertThat(rows(sql, "SHOW PROCEDURES FROM sys"))
                .containsExactly(
                        "+I[check_savepoint]",
                        "+I[drop_kv_snapshot_lease]",
                        "+I[list_leases]",
                        "+I[pin_savepoint]",
                        "+I[snapshot]")
                .isEqualTo(rows(sql, "SHOW PROCEDURES"));
        assertThat(rows(sql, "CALL sys.drop_kv_snapshot_lease('nightly/b')"))
                .containsExactly("+I[Dropped nightly/b]");
        List<Row> leases = Testbed.rows(sql.executeSql("CALL sys.list_leases()"));
        assertThat(leases).extracting(lease -> lease.getField(1)).containsExactly("a", "c");
        assertThat(leases.get(0).toString())
                .startsWith("+I[nightly, a, the report, open, [" + bed.path("held") + "], ");
        assertThat(leases.get(0).<Instant>getFieldAs(5)).isAfter(Instant.now().plusSeconds(3_000));
        assertThat(leases.get(0).getField(6)).isEqualTo(2L);
        assertThat(leases.get(0).getField(7)).isEqualTo(0L);

        assertThat(rows(sql, "CALL sys.drop_kv_snapshot_lease('nightly')")).hasSize(2);
        assertThat(rows(sql, "CALL sys.list_leases()")).isEmpty();
        assertThatThrownBy(() -> run(sql, "CALL sys.drop_kv_snapshot_lease('nightly')"))
                .hasStackTraceContaining("There is no lease 'nightly'");
    }

    private String showCreate(String table) throws Exception {
        return Testbed.rows(sql.executeSql("SHOW CREATE TABLE " + table)).get(0).getFieldAs(0);
    }

    private String outside(String name, String columns) {
        return "CREATE TABLE %s (%s) WITH ('connector' = 'fluss-lite', 'bootstrap.servers' = '%s', 'database' = '%s', 'table' = 'pets')"
                .formatted(name, columns, bed.bootstrapServers(), bed.database());
    }
}
