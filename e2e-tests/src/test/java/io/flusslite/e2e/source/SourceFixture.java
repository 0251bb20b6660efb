package io.flusslite.e2e.source;

import static io.flusslite.e2e.Testbed.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.admin.LeaseInfo;
import io.flusslite.common.protocol.LeaseMessages;
import io.flusslite.common.protocol.LeaseMessages.BucketSnapshot;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.e2e.TcpProxy;
import io.flusslite.e2e.Testbed;
import io.flusslite.e2e.source.Probe.Step;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Where the source's tests begin: a {@link ModelTable}, then a {@link Read} of it, which starts as
 * a {@link ReadJob}. Leases last a day unless a test says otherwise, so none lapses by accident.
 */
abstract class SourceFixture {
    /** For tests in which a lease is to lapse, and may as well do so early. */
    static final Duration SHORT_LEASE = Duration.ofSeconds(2);

    static final Map<String, String> SHORT_TTL = Map.of("table.log.ttl", "1ms");

    @RegisterExtension final Testbed bed;

    private final Deque<AutoCloseable> owned = new ArrayDeque<>();

    SourceFixture() {
        this(new Testbed());
    }

    SourceFixture(Testbed bed) {
        this.bed = bed;
    }

    @AfterEach
    void closeWhatTheTestMade() throws Exception {
        while (!owned.isEmpty()) {
            owned.pop().close();
        }
        Probe.forgetAll();
    }

    /** A primary-key table that is filled, snapshotted, and written to all the time. */
    ModelTable busyTable(int buckets) {
        return keyedTable(buckets).fill().churn();
    }

    ModelTable keyedTable(int buckets) {
        return keyedTable(buckets, Map.of());
    }

    ModelTable keyedTable(int buckets, Map<String, String> options) {
        return table(ModelTable.schema("part", "id"), List.of(), buckets, options);
    }

    /** A primary-key table with one bucket for each part. */
    ModelTable partitionedKeyedTable() {
        return table(ModelTable.schema("part", "id"), List.of("part"), 1, Map.of());
    }

    ModelTable logTable(int buckets) {
        return logTable(buckets, Map.of());
    }

    ModelTable logTable(int buckets, Map<String, String> options) {
        return table(ModelTable.schema(), List.of(), buckets, options);
    }

    /** A log table with one bucket for each part. */
    ModelTable partitionedLogTable() {
        return table(ModelTable.schema(), List.of("part"), 1, Map.of());
    }

    /** Drops a table, and creates an empty one like it under the same name. */
    ModelTable recreate(ModelTable table) {
        TableInfo old = table.info();
        bed.client().admin().dropTable(old.path());
        return own(new ModelTable(bed.client(), old.path(), old.definition()));
    }

    Read read(ModelTable table) {
        return new Read(this, table);
    }

    TcpProxy proxy() throws IOException {
        return own(new TcpProxy(bed.bootstrapServers()));
    }

    /** Drops every lease, as an operator might. */
    void dropLeases() {
        for (LeaseInfo lease : bed.leases()) {
            bed.client()
                    .leases()
                    .drop(new LeaseMessages.Drop(lease.id().name(), Optional.empty()))
                    .join();
        }
    }

    /** Changes every key, and waits until newer snapshots have replaced these. */
    static void outlive(ModelTable table, List<BucketSnapshot> snapshots) {
        table.rewrite();
        eventually()
                .untilAsserted(
                        () -> assertThat(table.snapshots()).doesNotContainAnyElementsOf(snapshots));
    }

    /** Checks that a job fails with these words, and that it did not restart first. */
    static void assertFailsForGood(ReadJob job, String... words) {
        Throwable failure = job.flink().awaitFailure();
        assertThat(failure).rootCause().hasMessageContainingAll(words);
        assertThat(job.probe().seen(Step.CREATE_READER)).hasSizeLessThan(2);
        assertThat(job.probe().seen(Step.START_ENUMERATOR)).hasSizeLessThan(2);
    }

    static Integer[] range(int from, int to) {
        return IntStream.range(from, to).boxed().toArray(Integer[]::new);
    }

    static int[] ids(int from, int to) {
        return IntStream.range(from, to).toArray();
    }

    /** Closes something when the test ends, the newest first. */
    <T extends AutoCloseable> T own(T thing) {
        owned.push(thing);
        return thing;
    }

    private ModelTable table(
            Schema schema, List<String> partitionKey, int buckets, Map<String, String> options) {
        Map<String, String> all = new HashMap<>(options);
        all.put("bucket.num", Integer.toString(buckets));
        all.put("bucket.key", "id");
        return own(
                new ModelTable(
                        bed.client(),
                        bed.path("t" + owned.size()),
                        new TableDefinition(
                                schema, partitionKey, all, Optional.empty(), Map.of())));
    }
}
