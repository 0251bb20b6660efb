package io.flusslite.e2e.table;

import static io.flusslite.e2e.table.Tables.rows;
import static io.flusslite.e2e.table.Tables.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.e2e.Testbed;
import java.time.LocalDateTime;
import java.util.Collections;
import java.util.List;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Small queries that other connectors have got wrong. */
class SqlEdgesIT {
    @RegisterExtension final Testbed bed = new Testbed();

    private final Tables tables = new Tables(bed);

    @Test
    void aCountOfAColumnLeavesOutNulls() throws Exception {
        TableEnvironment sql = bed.batchSql(1);
        run(
                sql,
                "CREATE TABLE plain (id INT NOT NULL, v STRING)",
                "CREATE TABLE keyed (PRIMARY KEY (id) NOT ENFORCED) LIKE plain");
        for (String table : List.of("plain", "keyed")) {
            tables.append(table, 1, "x");
            tables.append(table, 2, null);
        }

        assertThat(
                        rows(
                                sql,
                                "SELECT 'plain', COUNT(v) FROM plain UNION ALL SELECT 'plain', COUNT(*) FROM plain UNION ALL SELECT 'keyed', COUNT(v) FROM keyed UNION ALL SELECT 'keyed', COUNT(*) FROM keyed"))
                .containsExactlyInAnyOrder(
                        "+I[plain, 1]", "+I[plain, 2]", "+I[keyed, 1]", "+I[keyed, 2]");
    }

    @Test
    void scansOfOneTableKeepTheirOwnColumnsAndFilters() throws Exception {
        TableEnvironment sql = bed.batchSql(1);
        run(sql, "CREATE TABLE t (a INT, b STRING, c TIMESTAMP(6), d INT) PARTITIONED BY (b)");
        tables.append("t", 1, "x", LocalDateTime.parse("2030-01-02T03:04:05.000006"), 7);
        tables.append("t", 2, "y", null, 8);

        assertThat(rows(sql, "SELECT c, a FROM t"))
                .containsExactlyInAnyOrder("+I[2030-01-02T03:04:05.000006, 1]", "+I[null, 2]");
        assertThat(
                        rows(
                                sql,
                                "SELECT a FROM t UNION ALL SELECT d FROM t UNION ALL SELECT -a FROM t WHERE b = 'x' UNION ALL SELECT -d FROM t WHERE b = 'y'"))
                .containsExactlyInAnyOrder("+I[1]", "+I[2]", "+I[7]", "+I[8]", "+I[-1]", "+I[-8]");
    }

    @Test
    void aBatchQueryEndsThoughBucketsAreEmptyAndTheLastWriteChangedNothing() throws Exception {
        TableEnvironment sql = bed.batchSql(3);
        run(
                sql,
                "CREATE TABLE plain (id INT NOT NULL, v STRING) WITH ('bucket.num' = '3')",
                "CREATE TABLE firsts (PRIMARY KEY (id) NOT ENFORCED) WITH ('table.merge-engine' = 'first_row') LIKE plain");
        String both = "SELECT * FROM plain UNION ALL SELECT * FROM firsts";
        assertThat(rows(sql, both)).isEmpty();

        tables.append("plain", 2, "c");
        tables.append("firsts", 1, "a");
        tables.append("firsts", 1, "b");

        assertThat(rows(sql, both)).containsExactlyInAnyOrder("+I[1, a]", "+I[2, c]");
        assertThat(
                        rows(
                                bed.streamingSql(1),
                                "SELECT * FROM firsts /*+ OPTIONS('scan.startup.mode' = 'earliest', 'scan.bounded.mode' = 'latest-offset') */"))
                .containsExactly("+I[1, a]");
    }

    @Test
    void timesBefore1970AreExactAsValuesAndAsKeys() throws Exception {
        TableEnvironment sql = bed.batchSql(1);
        String fine = "TIMESTAMP '1969-12-31 23:59:59.999999999'";
        String coarse = "TIMESTAMP '1969-12-31 23:59:59.5'";
        run(
                sql,
                "CREATE TABLE t (a TIMESTAMP(9), b TIMESTAMP(3), c TIMESTAMP(9), d TIMESTAMP(3), PRIMARY KEY (a, b) NOT ENFORCED) WITH ('bucket.num' = '3')",
                "INSERT INTO t VALUES (%s, %s, %1$s, %2$s), (%2$s, %2$s, %2$s, %2$s)"
                        .formatted(fine, coarse));

        assertThat(
                        rows(
                                sql,
                                "SELECT c, d FROM t WHERE a = %s AND b = %s UNION ALL SELECT a, b FROM t WHERE c > d"
                                        .formatted(fine, coarse)))
                .isEqualTo(
                        Collections.nCopies(
                                2, "+I[1969-12-31T23:59:59.999999999, 1969-12-31T23:59:59.500]"));
    }

    @Test
    void nanIsOneKeyAndTheZerosAreTwoThatAComparisonFindsBoth() throws Exception {
        TableEnvironment sql = bed.batchSql(1);
        run(
                sql,
                "CREATE TABLE t (k DOUBLE, v INT, PRIMARY KEY (k) NOT ENFORCED) WITH ('bucket.num' = '3')");
        tables.append("t", Double.NaN, 1);
        tables.append("t", Double.longBitsToDouble(-1), 2);
        tables.append("t", 0.0, 3);
        tables.append("t", -0.0, 4);

        assertThat(rows(sql, "SELECT * FROM t"))
                .containsExactlyInAnyOrder("+I[NaN, 2]", "+I[0.0, 3]", "+I[-0.0, 4]");
        assertThat(rows(sql, "SELECT v FROM t WHERE k = 0"))
                .containsExactlyInAnyOrder("+I[3]", "+I[4]");
        run(sql, "DELETE FROM t WHERE k = 0");
        bed.lite().table(bed.path("t")).assertRows(Row.of(Double.NaN, 2));
    }
}
