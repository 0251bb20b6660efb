package io.flusslite.e2e.table;

import static io.flusslite.e2e.table.Tables.rows;
import static io.flusslite.e2e.table.Tables.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.admin.HeldTable;
import io.flusslite.common.table.ColumnChange;
import io.flusslite.e2e.Testbed;
import io.flusslite.flink.savepoint.Savepoint;
import io.flusslite.flink.savepoint.SavepointReport;
import io.flusslite.flink.savepoint.Savepoints;
import io.flusslite.testkit.flink.RunningJob;
import io.flusslite.testkit.junit.TestTable;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** ALTER TABLE in SQL, under running jobs and across a savepoint. */
class SchemaChangeIT {
    @RegisterExtension final Testbed bed = new Testbed();

    @Test
    void anUpdatingJobRestoresAfterItsSinksColumnsHaveChanged() throws Exception {
        Tables tables = new Tables(bed);
        TableEnvironment sql = bed.streamingSql(1);
        run(
                sql,
                "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, k INT, n INT) WITH ('scan.uid' = 'in')",
                "CREATE TABLE byK (k INT PRIMARY KEY NOT ENFORCED, tag STRING, n INT) WITH ('sink.uid' = 'out')");
        tables.append("t", 1, 7, 10);
        tables.append("t", 2, 7, 20);
        TestTable byK = bed.lite().table(bed.path("byK").toString());
        RunningJob job = bed.job(sql.executeSql("INSERT INTO byK SELECT k, 'x', n FROM t"));
        byK.awaitRows(Row.of(7, "x", 20));
        String savepoint = job.stopWithSavepoint();

        run(
                sql,
                "ALTER TABLE byK DROP tag",
                "ALTER TABLE byK MODIFY n BIGINT",
                "ALTER TABLE byK ADD note STRING FIRST");
        bed.lite().table(bed.path("t").toString()).delete(2);
        bed.sql(bed.restoringEnv(savepoint, 1))
                .executeSql("INSERT INTO byK SELECT CAST(NULL AS STRING), k, n FROM t");

        // Only the sink's state knows the row that the deleted one had replaced.
        byK.awaitRows(Row.of(null, 7, 10L));
    }

    @Test
    void jobsGoOnAndASavepointFromBeforeRestores() throws Exception {
        Tables tables = new Tables(bed);
        TableEnvironment sql = bed.streamingSql(1);
        run(
                sql,
                "CREATE TABLE t (id INT, n INT, tag STRING, PRIMARY KEY (id) NOT ENFORCED)",
                "CREATE TABLE copied (id INT, n INT)",
                "CREATE TABLE tags (tag STRING)");
        tables.append("t", 1, 10, "a");
        RunningJob copy =
                bed.job(sql.executeSql("INSERT INTO copied SELECT id, n FROM `t$changelog`"));
        RunningJob needsTag =
                bed.job(sql.executeSql("INSERT INTO tags SELECT tag FROM `t$changelog`"));
        copy.awaitThat(() -> assertThat(tables.log("copied")).containsExactly("+I[1, 10]"));
        String savepoint = copy.savepoint();

        run(
                sql,
                "ALTER TABLE t DROP tag",
                "ALTER TABLE t ADD tag STRING FIRST",
                "ALTER TABLE t MODIFY n BIGINT",
                "ALTER TABLE t RENAME n TO amount",
                "ALTER TABLE t RENAME id TO k",
                "ALTER TABLE t RENAME TO u",
                "ALTER TABLE copied MODIFY n BIGINT",
                "ALTER TABLE copied RENAME TO target");
        tables.append("u", "b", 2, 20L);

        copy.awaitThat(
                () -> assertThat(tables.log("target")).containsExactly("+I[1, 10]", "+I[2, 20]"));
        assertThat(needsTag.awaitFailure())
                .hasStackTraceContaining("Column 'tag' has been dropped");
        tables.append("u", "c", 3, 5_000_000_000L);
        assertThat(copy.awaitFailure())
                .hasStackTraceContaining(
                        "Column 'n' has been widened to BIGINT, and its value 5000000000");

        SavepointReport report = new Savepoints(bed.client()).check(Savepoint.read(savepoint));
        assertThat(report.restores()).isTrue();
        assertThat(report.sources().get(0).table()).contains(bed.path("u"));
        assertThat(
                        bed.leases().stream()
                                .flatMap(lease -> lease.tables().stream())
                                .map(HeldTable::table))
                .containsOnly(bed.path("u"));

        RunningJob restored =
                bed.job(
                        bed.sql(bed.restoringEnv(savepoint, 1))
                                .executeSql(
                                        "INSERT INTO target SELECT k, amount FROM `u$changelog`"));
        restored.awaitThat(
                () ->
                        assertThat(tables.log("target"))
                                .containsExactly(
                                        "+I[1, 10]",
                                        "+I[2, 20]",
                                        "+I[2, 20]",
                                        "+I[3, 5000000000]"));
        assertThat(rows(bed.batchSql(1), "SELECT * FROM u WHERE amount < 100"))
                .containsExactlyInAnyOrder("+I[null, 1, 10]", "+I[b, 2, 20]");
    }

    @Test
    void everyPartOfASchemaChangesOrIsRefusedWithTheReason() throws Exception {
        TableEnvironment sql = bed.streamingSql(1);
        run(
                sql,
                "CREATE TABLE t (id INT, a INT NOT NULL, b VARCHAR(5), PRIMARY KEY (id) NOT ENFORCED) DISTRIBUTED BY (id) INTO 2 BUCKETS",
                "CREATE TABLE taken (n INT) WITH ('bucket.key' = 'n')",
                "ALTER TABLE taken RENAME n TO m",
                "ALTER TABLE t ADD (twice AS a * 2 FIRST, ts TIMESTAMP(3) COMMENT 'when' AFTER twice, o BIGINT METADATA FROM 'offset' VIRTUAL, WATERMARK FOR ts AS ts)",
                "ALTER TABLE t MODIFY (b STRING COMMENT 'text' AFTER id, a BIGINT)",
                "ALTER TABLE t MODIFY WATERMARK FOR ts AS ts - INTERVAL '1' SECOND",
                "ALTER TABLE t RENAME o TO place");
        String altered = rows(sql, "SHOW CREATE TABLE t").get(0);
        assertThat(altered)
                .containsSubsequence(
                        "`twice` AS `a` * 2",
                        "`ts` TIMESTAMP(3) COMMENT 'when'",
                        "`id` INT NOT NULL",
                        "`b` VARCHAR(2147483647) COMMENT 'text'",
                        "`a` BIGINT,",
                        "`place` BIGINT METADATA",
                        "INTERVAL '1' SECOND",
                        "INTO 2 BUCKETS");
        assertThat(rows(sql, "SHOW CREATE TABLE taken").get(0)).contains("'bucket.key' = 'm'");

        Map.of(
                        "t MODIFY id BIGINT",
                        "it is in the primary key",
                        "taken MODIFY m BIGINT",
                        "it is in the bucket key",
                        "t MODIFY a INT",
                        "narrower",
                        "t MODIFY b STRING NOT NULL",
                        "may be NULL",
                        "t ADD (fine INT, c INT NOT NULL)",
                        "cannot be added as NOT NULL",
                        "t MODIFY b AS 'x'",
                        "between stored and computed",
                        "taken ADD PRIMARY KEY (m) NOT ENFORCED",
                        "The primary key cannot change",
                        "t RENAME TO taken",
                        "already exists")
                .forEach(
                        (change, reason) ->
                                assertThatThrownBy(() -> run(sql, "ALTER TABLE " + change))
                                        .hasStackTraceContaining(reason));
        assertThatThrownBy(
                        () ->
                                bed.client()
                                        .admin()
                                        .alterSchema(
                                                new Tables(bed).info("t"),
                                                List.of(ColumnChange.drop("a"))))
                .hasMessageContaining("the computed column 'twice'");
        assertThat(rows(sql, "SHOW CREATE TABLE t")).containsExactly(altered);

        run(sql, "ALTER TABLE t DROP WATERMARK", "ALTER TABLE t DROP (twice, a, place, ts)");
        assertThat(sql.from("t").getResolvedSchema().getColumnNames()).containsExactly("id", "b");
    }
}
