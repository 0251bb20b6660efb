package io.flusslite.e2e.table;

import static io.flusslite.e2e.table.Tables.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.e2e.Testbed;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** DELETE, and the tables that do not delete. */
class SqlDeleteIT {
    @RegisterExtension final Testbed bed = new Testbed();

    private final Tables tables = new Tables(bed);

    @ParameterizedTest(name = "{0}")
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
            a = 1 AND b = 'x'                                 | 1x
            'y' = b AND a = 1 + 1                             | 2y
            a IN (1, 2, 3) AND b = 'x'                        | 1x 2x
            a IN (1, 2) AND b IN ('x', 'y', 'nowhere')        | 1x 1y 2x 2y
            (a = 1 AND b = 'x') OR (a = 2 AND b = 'y')        | 1x 2y
            (a, b) IN ((1, 'y'), (2, 'x'), (7, 'z'))          | 1y 2x
            a IN (1, 2) AND b = 'x' AND a > 1                 | 2x
            a = 2.0 AND b = 'x'                               | 2x
            a IN (1, NULL) AND b = 'x'                        | 1x
            (a = 2 OR a = 257) AND b = 'x'                    | 2x
            a = NULL AND b = 'x'                              | ""
            a = 257 AND b = 'x'                               | ""
            a = 1.5 AND b = 'x'                               | ""
            a = 1 AND b = 'x, but longer'                     | ""
            a = 1 AND a = 2 AND b = 'x'                       | ""
            """)
    void deletesExactlyTheKeysThatMatch(String condition, String deleted) throws Exception {
        TableEnvironment sql = withFourRows();

        assertThat(sql.executeSql("DELETE FROM t WHERE " + condition).getJobClient()).isEmpty();

        assertThat(
                        tables.log("t").stream()
                                .filter(change -> change.startsWith("-D"))
                                .map(change -> change.replaceAll("-D\\[0, (.), (.)]", "$2$1"))
                                .sorted()
                                .collect(Collectors.joining(" ")))
                .isEqualTo(deleted);
        assertThat(bed.client().admin().partitions(tables.info("t"))).hasSize(2);
    }

    @Test
    void aTableThatDoesNotDeleteRefuses() throws Exception {
        TableEnvironment sql = withFourRows();
        run(
                sql,
                "CREATE TABLE plain (id INT NOT NULL)",
                "CREATE TABLE firsts (PRIMARY KEY (id) NOT ENFORCED) WITH ('table.merge-engine' = 'first_row') LIKE plain",
                "CREATE TABLE guarded (PRIMARY KEY (id) NOT ENFORCED) WITH ('table.delete.behavior' = 'disable') LIKE plain");
        Map.of("plain", "is a log table", "firsts", "= 'ignore'", "guarded", "= 'disable'")
                .forEach(
                        (table, message) ->
                                assertThatThrownBy(
                                                () ->
                                                        run(
                                                                sql,
                                                                "DELETE FROM "
                                                                        + table
                                                                        + " WHERE id = 1"))
                                        .hasStackTraceContaining(message));
        assertThat(tables.log("t")).hasSize(4);
    }

    @Test
    void theOptionsAreCheckedAndFixed() throws Exception {
        TableEnvironment sql = withFourRows();
        Map.of(
                        "CREATE TABLE x (n INT) WITH ('table.merge-engine' = 'first_row')",
                                "for tables with a primary key",
                        "CREATE TABLE x (n INT) WITH ('table.delete.behavior' = 'ignore')",
                                "for tables with a primary key",
                        "CREATE TABLE x WITH ('table.merge-engine' = 'first') LIKE t",
                                "expected one of",
                        "CREATE TABLE x WITH ('table.merge-engine' = 'versioned') LIKE t",
                                "Set option 'table.merge-engine.versioned.ver-column'",
                        "CREATE TABLE x WITH ('table.merge-engine' = 'first_row', 'table.delete.behavior' = 'allow') LIKE t",
                                "cannot allow deletes",
                        "ALTER TABLE t SET ('table.merge-engine' = 'first_row')", "cannot change",
                        "ALTER TABLE t SET ('table.delete.behavior' = 'ignore')", "cannot change")
                .forEach(
                        (statement, message) ->
                                assertThatThrownBy(() -> run(sql, statement), "%s", statement)
                                        .hasStackTraceContaining(message));
    }

    @Test
    void anUpdatingQueryWritesWhatEachTableTakes() throws Exception {
        TableEnvironment sql = bed.streamingSql(1);
        run(
                sql,
                "CREATE TABLE t (id INT, n BIGINT, PRIMARY KEY (id) NOT ENFORCED)",
                "CREATE TABLE firsts WITH ('table.merge-engine' = 'first_row') LIKE t",
                "CREATE TABLE keeping WITH ('table.delete.behavior' = 'ignore') LIKE t",
                "CREATE TABLE guarded WITH ('table.delete.behavior' = 'disable') LIKE t",
                "CREATE TABLE plain (id INT, n BIGINT)",
                "CREATE TEMPORARY VIEW counts AS SELECT id, COUNT(*) FROM (VALUES (1), (1), (1)) AS v (id) GROUP BY id HAVING COUNT(*) < 3");
        for (String updating : List.of("counts", "t")) {
            assertThatThrownBy(
                            () -> sql.explainSql("INSERT INTO guarded SELECT * FROM " + updating))
                    .hasStackTraceContaining("The query updates or deletes rows");
        }
        assertThat(sql.explainSql("INSERT INTO guarded SELECT * FROM plain")).contains("Sink");
        assertThat(sql.explainSql("INSERT INTO plain SELECT * FROM firsts")).contains("Sink");

        run(
                sql,
                "EXECUTE STATEMENT SET BEGIN INSERT INTO firsts SELECT * FROM counts; INSERT INTO keeping SELECT * FROM counts; INSERT INTO guarded /*+ OPTIONS('sink.ignore-delete' = 'true') */ SELECT * FROM counts; END");

        assertThat(tables.log("firsts")).containsExactly("+I[1, 1]");
        assertThat(tables.log("keeping"))
                .containsExactly("+I[1, 1]", "-U[1, 1]", "+U[1, 2]")
                .isEqualTo(tables.log("guarded"));
    }

    private TableEnvironment withFourRows() throws Exception {
        TableEnvironment sql = bed.batchSql(1);
        run(
                sql,
                "CREATE TABLE t (v INT, b VARCHAR(3), a TINYINT, PRIMARY KEY (a, b) NOT ENFORCED) PARTITIONED BY (b) WITH ('bucket.num' = '2')");
        bed.lite()
                .table(bed.path("t"))
                .upsert(Row.of(0, "x", 1), Row.of(0, "x", 2), Row.of(0, "y", 1), Row.of(0, "y", 2));
        return sql;
    }
}
