package io.flusslite.e2e.standalone;

import static io.flusslite.e2e.Testbed.eventually;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.e2e.Testbed;
import io.flusslite.e2e.standalone.Standalone.Placement;
import io.flusslite.e2e.standalone.jobs.Numbering;
import io.flusslite.e2e.standalone.jobs.Statements;
import io.flusslite.testkit.junit.TestTable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The one -sql jar on real clusters of each supported Flink, with the RocksDB state backend. */
@Tag("slow")
@Timeout(600)
class FlinkVersionsIT {
    /** With the brake on, a job takes longer for these than a test may last. */
    private static final int ROWS = 50_000;

    private static final int JOBS = 30;

    @RegisterExtension final Testbed bed = new Testbed();
    @TempDir Path folder;
    private Path brake;
    private TestTable items;
    private TestTable numbered;

    @BeforeEach
    void fillASnapshot() throws Exception {
        var sql = bed.batchSql(1);
        sql.executeSql(
                "CREATE TABLE items (id INT, word STRING, PRIMARY KEY (id) NOT ENFORCED) WITH ('bucket.num' = '4')");
        sql.executeSql("CREATE TABLE numbered (id INT, place INT)");
        items = bed.lite().table(bed.path("items"));
        numbered = bed.lite().table(bed.path("numbered"));
        items.upsertAll(IntStream.range(0, ROWS).mapToObj(id -> Row.of(id, "w" + id)).toList())
                .snapshot();
        brake = Files.createFile(folder.resolve("brake"));
    }

    @ParameterizedTest
    @CsvSource({
        "1.20.3, LIB",
        "1.20.3, USER_JAR",
        "2.2.1, LIB",
        "2.2.1, USER_JAR",
        "2.3.0, LIB",
        "2.3.0, USER_JAR"
    })
    void aTaskManagerDiesMidSnapshotAndSqlRuns(String version, Placement placement)
            throws Exception {
        try (Standalone flink = new Standalone(version, placement, folder)) {
            flink.start()
                    .run(Numbering.class, bed.bootstrapServers(), bed.database(), brake.toString());
            awaitMidSnapshot();

            flink.replaceTaskManager();
            Files.delete(brake);

            assertEachRowIsNumberedOnce(ROWS);
            String checkpoints = flink.runningJob() + "/checkpoints";
            assertThat(flink.get(checkpoints, "restored").orElseThrow()).asInt().isPositive();
            assertThat(flink.get(checkpoints + "/config", "state_backend").orElseThrow())
                    .contains("RocksDB");
            assertSqlRuns(flink);
        }
    }

    @Test
    void aSavepointOfTheOldestFlinkRestoresOnTheNewest() throws Exception {
        String savepoint;
        try (Standalone old = new Standalone("1.20.3", Placement.LIB, folder)) {
            old.start()
                    .run(Numbering.class, bed.bootstrapServers(), bed.database(), brake.toString());
            awaitMidSnapshot();
            savepoint = old.stopWithSavepoint();
        }
        items.upsert(ROWS, "after the savepoint");
        Files.delete(brake);

        try (Standalone newest = new Standalone("2.3.0", Placement.LIB, folder)) {
            newest.start()
                    .run(
                            Numbering.class,
                            bed.bootstrapServers(),
                            bed.database(),
                            brake.toString(),
                            savepoint);

            assertEachRowIsNumberedOnce(ROWS + 1);
        }
    }

    @Test
    void thirtyJobsLeakNoThreadAndNoClassLoader() throws Exception {
        List<String> statements = new ArrayList<>(List.of(catalog(), "USE CATALOG lite"));
        for (int job = 0; job < JOBS; job++) {
            statements.add(
                    """
                    INSERT INTO numbered SELECT a.id, CHAR_LENGTH(b.word)
                    FROM (SELECT *, PROCTIME() AS at_time FROM items /*+ OPTIONS('scan.bounded.mode' = 'latest-offset') */ WHERE id = %d) a
                    JOIN items FOR SYSTEM_TIME AS OF a.at_time AS b ON a.id = b.id
                    """
                            .formatted(job));
        }
        try (Standalone flink = new Standalone("2.2.1", Placement.USER_JAR, folder)) {
            flink.start().run(Statements.class, statements.toArray(String[]::new));

            assertThat(numbered.rows()).hasSize(JOBS);
            eventually()
                    .untilAsserted(
                            () -> {
                                assertThat(flink.inspect("Thread.print"))
                                        .contains("\"main\"")
                                        .doesNotContain("\"fluss-lite", "\"Source Data Fetcher");
                                // Static handles in JDK 17's ObjectMethods each keep the last
                                // record class whose equals, hashCode or toString they linked.
                                assertThat(liveJobClassLoaders(flink)).isLessThanOrEqualTo(3);
                            });
        }
    }

    private static int liveJobClassLoaders(Standalone flink) throws Exception {
        String afterACollection = flink.inspect("GC.class_histogram");
        assertThat(afterACollection).contains("java.lang.String");
        return Pattern.compile("(?m)(\\d+) +\\d+ +\\S+\\.ChildFirstClassLoader$")
                .matcher(afterACollection)
                .results()
                .mapToInt(line -> Integer.parseInt(line.group(1)))
                .sum();
    }

    private void assertSqlRuns(Standalone flink) throws Exception {
        String output =
                flink.run(
                        Statements.class,
                        catalog(),
                        "USE CATALOG lite",
                        "CREATE TABLE totals (word STRING, total BIGINT, PRIMARY KEY (word) NOT ENFORCED) WITH ('scan.bounded.mode' = 'latest-offset')",
                        """
                        INSERT INTO totals SELECT SUBSTRING(i.word, 1, 2), COUNT(*)
                        FROM (SELECT *, PROCTIME() AS at_time FROM numbered /*+ OPTIONS('scan.bounded.mode' = 'latest-offset') */ WHERE id BETWEEN 10 AND 24) n
                        JOIN items FOR SYSTEM_TIME AS OF n.at_time AS i ON n.id = i.id GROUP BY SUBSTRING(i.word, 1, 2)
                        """,
                        "SELECT * FROM totals");

        assertThat(output.lines().filter(line -> line.startsWith("= ")))
                .containsExactlyInAnyOrder("= +I[w1, 10]", "= +I[w2, 5]");
    }

    private String catalog() {
        return "CREATE CATALOG lite WITH ('type' = 'fluss-lite', 'bootstrap.servers' = '%s', 'default-database' = '%s')"
                .formatted(bed.bootstrapServers(), bed.database());
    }

    /** Rows that are visible have been checkpointed. */
    private void awaitMidSnapshot() {
        eventually().untilAsserted(() -> assertThat(numbered.rows()).hasSizeBetween(20, ROWS / 2));
    }

    private void assertEachRowIsNumberedOnce(int count) {
        eventually().until(() -> numbered.rows().size() >= count);
        List<Row> rows = numbered.rows();

        assertThat(rows.stream().mapToInt(row -> row.getFieldAs(0)).sorted().toArray())
                .isEqualTo(IntStream.range(0, count).toArray());
        rows.stream()
                .collect(
                        groupingBy(
                                row -> row.<Integer>getFieldAs(0) % Numbering.GROUPS,
                                mapping(row -> row.<Integer>getFieldAs(1), toList())))
                .forEach(
                        (group, places) ->
                                assertThat(places.stream().sorted().toList())
                                        .isEqualTo(
                                                IntStream.rangeClosed(1, places.size())
                                                        .boxed()
                                                        .toList()));
    }
}
