package io.flusslite.e2e.savepoint;

import static io.flusslite.common.protocol.SavepointMessages.NEVER_MILLIS;
import static io.flusslite.e2e.Testbed.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.client.TableWriter;
import io.flusslite.common.admin.LeaseInfo;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TableInfo;
import io.flusslite.e2e.Testbed;
import io.flusslite.flink.savepoint.Finding;
import io.flusslite.flink.savepoint.Reason;
import io.flusslite.flink.savepoint.Savepoint;
import io.flusslite.flink.savepoint.SavepointReport;
import io.flusslite.flink.savepoint.Savepoints;
import io.flusslite.flink.savepoint.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;

/** Each verdict is followed by the restore that it foretells. */
class VerdictsIT extends SavepointFixture {
    private static final long DAY = Duration.ofDays(1).toMillis();

    @Test
    void anAgingSavepointRestoresAsItIsThenByRebasingThenNotAtAll() throws Exception {
        TableInfo table = keyedTable("t");
        String path = startMidSnapshot(table).job().stopWithSavepoint();
        eventually()
                .untilAsserted(
                        () -> assertThat(bed.leases()).singleElement().matches(LeaseInfo::closed));
        long beforeTheNextRecord = System.currentTimeMillis();
        rewrite(table, "new");
        long afterIt = System.currentTimeMillis();

        Finding held = check(path).finding();
        assertThat(held.reason()).isEqualTo(Reason.SNAPSHOT_HELD);
        assertThat(held.asItIsUntilMillis()).hasValue(bed.leases().get(0).expiresAtMillis());
        assertThat(held.restorableUntilMillis().orElseThrow() - 7 * DAY)
                .isBetween(beforeTheNextRecord, afterIt);
        assertRestores(table, path, "new", 0);

        dropJobsLeases();
        SavepointReport rebasing = check(path);
        assertThat(reasons(rebasing.sources().get(0)))
                .containsExactly(Reason.SNAPSHOT_GONE, Reason.SNAPSHOT_GONE);
        assertThat(rebasing.sources().get(0).buckets())
                .map(bucket -> bucket.finding().restorableUntilMillis())
                .containsExactlyInAnyOrder(
                        held.restorableUntilMillis(), OptionalLong.of(NEVER_MILLIS));
        assertRestores(table, path, "new", 2);

        dropJobsLeases();
        expireLog(table, Long.MAX_VALUE);
        SavepointReport expired =
                new Savepoints(bed.client()).pin(Savepoint.read(path), Duration.ofDays(1));
        assertThat(reasons(expired.sources().get(0)))
                .containsExactlyInAnyOrder(Reason.LOG_EXPIRED, Reason.SNAPSHOT_GONE);
        assertThat(expired.finding().verdict()).isEqualTo(Verdict.CANNOT);
        assertThat(bed.leases()).isEmpty();
        assertThat(restore(table, path).job().awaitFailure())
                .rootCause()
                .hasMessageContaining("earliest offset that is retained");

        admin().dropTable(table.path());
        assertThat(check(path).finding().reason()).isEqualTo(Reason.TABLE_DROPPED);
        TableInfo another = keyedTable("t");
        assertThat(check(path).finding().reason()).isEqualTo(Reason.TABLE_RECREATED);
        assertThat(restore(another, path).job().awaitFailure())
                .rootCause()
                .hasMessageContaining("of another table");
    }

    @Test
    void aPinOutlastsTheJobItsRestoresAndTheServer() throws Exception {
        TableInfo table = keyedTable("t");
        Reading first = startMidSnapshot(table);
        String path = first.job().savepoint();
        SavepointReport running = check(path);
        assertThat(running.finding().asItIsUntilMillis())
                .as("an open lease's promise")
                .hasValue(running.checkedAtMillis());

        TableEnvironment sql = bed.streamingSql(1);
        String pinning = "CALL sys.pin_savepoint('" + path + "', '%s')";
        assertThatThrownBy(() -> call(sql, pinning.formatted("91d")))
                .rootCause()
                .hasMessageContaining("'lease.pin.max-duration' is 90d");
        assertThat(bed.leases()).noneMatch(LeaseInfo::pin);
        call(sql, pinning.formatted("1d"));
        Map<String, Object> pin = call(sql, pinning.formatted("30d")).get(0);
        Instant expiry = (Instant) pin.get("expires_at");
        assertThat(expiry.toEpochMilli())
                .isGreaterThanOrEqualTo(running.checkedAtMillis() + 30 * DAY);

        first.job().cancel();
        dropJobsLeases();
        bed.server().kill();
        bed.server().restart();
        rewrite(table, "new");
        expireLog(table, 1);
        assertRestores(table, path, "new", 0);
        dropJobsLeases();

        assertThat(call(sql, "CALL sys.list_leases()"))
                .map(lease -> List.of(lease.get("name"), lease.get("state"), lease.get("owner")))
                .containsExactly(List.of(pin.get("name"), "pin", "savepoint " + path));
        String checking = "CALL sys.check_savepoint('" + path + "')";
        assertThat(call(sql, checking))
                .map(
                        row ->
                                List.of(
                                        row.get("table"),
                                        row.get("verdict"),
                                        row.get("as_it_is_until")))
                .hasSize(2)
                .containsOnly(List.of(table.path().toString(), "AS_IT_IS", expiry));

        call(sql, "CALL sys.drop_kv_snapshot_lease('" + pin.get("name") + "')");
        expireLog(table, Long.MAX_VALUE);
        assertThat(call(sql, checking))
                .map(row -> row.get("verdict"))
                .containsExactly("CANNOT", "BY_REBASING");
        assertThatThrownBy(() -> call(sql, pinning.formatted("1d")))
                .rootCause()
                .hasMessageContainingAll("was not pinned", "has expired");
    }

    @Test
    void aPinKeepsARebasePossible() throws Exception {
        TableInfo table = keyedTable("t");
        String path = startMidSnapshot(table).job().stopWithSavepoint();
        dropJobsLeases();
        rewrite(table, "new");

        SavepointReport report =
                new Savepoints(bed.client()).pin(Savepoint.read(path), Duration.ofDays(30));
        expireLog(table, 1);

        assertThat(check(path).finding())
                .isEqualTo(report.finding())
                .returns(Verdict.BY_REBASING, Finding::verdict);
        assertThat(report.finding().restorableUntilMillis())
                .hasValue(report.pin().orElseThrow().expiresAtMillis());
        assertRestores(table, path, "new", 2);
    }

    /** The job completes a checkpoint too, with which it lets go of what it was restored from. */
    private void assertRestores(TableInfo table, String path, String word, int rebases)
            throws Exception {
        Reading restored = restore(table, path).awaitAll(word);
        assertThat(bed.sourceMetric(restored.job(), "rebases")).isEqualTo(rebases);
        restored.job().checkpoint();
        restored.job().cancel();
    }

    /** The rows of a result, by their columns' names. */
    private static List<Map<String, Object>> call(TableEnvironment sql, String statement)
            throws Exception {
        TableResult result = sql.executeSql(statement);
        List<String> names = result.getResolvedSchema().getColumnNames();
        List<Map<String, Object>> rows = new ArrayList<>();
        for (Row row : Testbed.rows(result)) {
            Map<String, Object> named = new HashMap<>();
            names.forEach(name -> named.put(name, row.getField(names.indexOf(name))));
            rows.add(named);
        }
        return rows;
    }

    @Test
    void aPartitionThatIsCreatedAfterThePinIsKeptForTheRestore() throws Exception {
        TableInfo table = create("t", columns().build(), List.of("word"));
        append(table, 0, 10, "day");
        String path = startMidSnapshot(table).job().stopWithSavepoint();
        dropJobsLeases();
        SavepointReport bare = check(path);
        assertThat(bare.sources().get(0).futurePartitions().orElseThrow().restorableUntilMillis())
                .hasValue(bare.checkedAtMillis() + 7 * DAY);
        var pin =
                new Savepoints(bed.client())
                        .pin(Savepoint.read(path), Duration.ofDays(30))
                        .pin()
                        .orElseThrow();

        append(table, 10, KEYS, "next day");
        List<BucketId> later = table.buckets(admin().partitions(table).get(1).id());

        admin().alterOptions(table, Map.of("table.log.ttl", "1ms"), List.of());
        eventually()
                .untilAsserted(
                        () ->
                                assertThat(bed.leases().get(0).tables().get(0).exclusiveBytes())
                                        .isPositive());
        // Once the older partition's log has gone, the newer one's has had its turn too.
        eventually()
                .untilAsserted(
                        () ->
                                assertThat(
                                                admin().logBounds(
                                                                table.buckets(
                                                                        admin().partitions(table)
                                                                                .get(0)
                                                                                .id())))
                                        .allMatch(log -> log.startOffset() == log.endOffset()));
        assertThat(check(path).finding().asItIsUntilMillis()).hasValue(pin.expiresAtMillis());
        Reading restored = restore(table, path);
        restored.job().awaitThat(() -> assertThat(restored.output().rows()).hasSize(KEYS));
        restored.job().cancel();

        dropJobsLeases();
        bed.lite().expire(bed.leases().get(0));
        eventually()
                .untilAsserted(
                        () ->
                                assertThat(admin().logBounds(later))
                                        .anyMatch(log -> log.startOffset() > 0));
        assertThat(check(path).finding().reason()).isEqualTo(Reason.LOG_EXPIRED);
        assertThat(restore(table, path).job().awaitFailure())
                .rootCause()
                .hasMessageContaining("Cannot resume");
    }

    private void append(TableInfo table, int fromId, int toId, String word) {
        try (TableWriter writer = bed.client().newWriter(table)) {
            IntStream.range(fromId, toId).forEach(id -> writer.append(id, word));
        }
    }
}
