package io.flusslite.server.node;

import static io.flusslite.server.node.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.client.ScanResult;
import io.flusslite.common.admin.HeldTable;
import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.protocol.LeaseMessages.BucketSnapshot;
import io.flusslite.common.protocol.LeaseMessages.Outcome;
import io.flusslite.common.protocol.LeaseMessages.Release;
import io.flusslite.common.protocol.LeaseMessages.Want;
import io.flusslite.common.protocol.TierMessages;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.type.Limits;
import io.flusslite.server.WordTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Leases and retention on a whole server: ZooKeeper, RocksDB and files. */
class RetentionTest {
    @TempDir Path folder;

    @Test
    void aLeaseKeepsItsSnapshotThroughARestartAndReleasingDeletesItsFiles() throws IOException {
        try (TestNode node = new TestNode(folder)) {
            node.create(WordTable.KEYED);
            node.write(0, 1_000, "old");
            node.snapshot();
            List<Path> firstFiles = node.files("remote", "");
            node.acquire("reader", Want.latest(node.bucket()));
            node.write(0, 400, "new");
            node.snapshot();
            node.close();
            node.start();
            node.write(0, 10, "newest");
            node.snapshot();

            assertThat(node.snapshotIds()).containsExactly(0L, 2L);
            assertThat(node.words(0)).isEqualTo(Map.of("old", 1_000L));
            assertThat(node.files("remote", ".sst")).as("each is uploaded once").hasSize(3);
            HeldTable held = node.leases().get(0).tables().get(0);
            List<Path> onlyItsOwn =
                    firstFiles.stream().filter(file -> !file.toString().endsWith(".sst")).toList();
            long bytes = onlyItsOwn.stream().mapToLong(file -> file.toFile().length()).sum();
            assertThat(held.exclusiveBytes()).isEqualTo(bytes);
            assertThat(held.buckets().get(0).lag()).isEqualTo(820);
            assertThat(node.http("/metrics"))
                    .contains("flusslite_leases{database=\"fluss\",table=\"words\"} 1.0")
                    .contains("flusslite_leased_snapshots{database=\"fluss\",table=\"words\"} 1.0")
                    .contains(
                            "flusslite_lease_held_bytes{database=\"fluss\",table=\"words\"} "
                                    + bytes
                                    + ".0")
                    .contains("flusslite_lease_oldest_age_seconds{");

            node.client()
                    .leases()
                    .release(
                            new Release(
                                    new LeaseId("reader", "run"),
                                    List.of(new BucketSnapshot(node.bucket(), 0))))
                    .join();
            assertThat(node.snapshotIds()).containsExactly(2L);
            eventually(() -> assertThat(onlyItsOwn).noneMatch(Files::exists));
            assertThat(node.words(2)).isEqualTo(Map.of("old", 600L, "new", 390L, "newest", 10L));
            assertThatThrownBy(() -> node.words(0)).hasMessageContaining("is not retained");
        }
    }

    @Test
    void changedBucketsAreSnapshottedByThemselvesAndAnUnrenewedLeaseLapses() {
        try (TestNode node = new TestNode(folder, "kv.snapshot.interval=50ms")) {
            node.create(WordTable.KEYED);
            node.write(0, 1, "first");
            eventually(() -> assertThat(node.snapshotIds()).containsExactly(0L));
            node.acquire("crashed", Duration.ofMillis(300), List.of(Want.latest(node.bucket())));
            node.write(0, 1, "second");

            eventually(() -> assertThat(node.snapshotIds()).containsExactly(1L));
            assertThat(node.leases()).isEmpty();
        }
    }

    @Test
    void theLogExpiresUpToALeaseAndThenWholly() throws IOException {
        try (TestNode node = new TestNode(folder, "log.segment.file-size=1kb")) {
            node.create(WordTable.PLAIN, "table.log.ttl=1ms");
            node.acquire("reader", Want.log(node.bucket(), 500));
            IntStream.range(0, 10)
                    .forEach(i -> node.write(100 * i, 100 * i + 100, "w".repeat(200)));

            eventually(() -> assertThat(node.bounds().startOffset()).isEqualTo(500));
            assertThat(node.fetch(500)).isInstanceOf(ScanResult.Rows.class);
            assertThat(((ScanResult.Failed) node.fetch(499)).failure())
                    .hasMessageContainingAll(
                            "Offset 499", "bucket 0 of fluss.words", "earliest offset is 500");
            assertThat(node.leases().get(0).tables().get(0).exclusiveBytes()).isPositive();

            node.drop("reader");
            eventually(
                    () ->
                            assertThat(node.files("buckets", ".log"))
                                    .singleElement()
                                    .matches(file -> file.toFile().length() == 0));
            node.close();
            node.start();
            node.write(0, 1, "later");
            assertThat(node.bounds().endOffset()).isEqualTo(1_001);
        }
    }

    @Test
    void aStuckLeaseHoldsNoLogPastTheLimit() {
        try (TestNode node = new TestNode(folder, "lease.log.max-hold=100ms")) {
            node.create(WordTable.PLAIN, "table.log.ttl=1ms");
            node.acquire("stuck", Want.log(node.bucket(), 0));
            node.write(0, 10, "w");

            eventually(() -> assertThat(node.bounds().startOffset()).isEqualTo(10));
        }
    }

    @Test
    void droppingATableWinsOverLeasesAndLeavesNoFile() throws IOException {
        try (TestNode node = new TestNode(folder)) {
            TableInfo table = node.create(WordTable.KEYED);
            node.write(0, 100, "w");
            node.words(node.snapshot().id());
            node.acquire("reader", Want.latest(node.bucket()));
            node.client().admin().dropTable(table.path());

            assertThat(node.leases()).singleElement().matches(lease -> lease.tables().isEmpty());
            assertThat(node.acquire("reader", Want.latest(node.bucket())).outcome())
                    .isEqualTo(Outcome.BUCKET_GONE);
            assertThatThrownBy(() -> node.words(0)).hasMessageContaining("table id " + table.id());
            eventually(() -> assertThat(node.files("", ".sst")).isEmpty());
            eventually(() -> assertThat(node.files("buckets", "")).isEmpty());

            TableInfo recreated = node.create(WordTable.PLAIN);
            node.close();
            node.start();
            assertThat(node.client().admin().table(table.path())).isEqualTo(recreated);
        }
    }

    @Test
    void theLargestLeaseFitsZooKeeper() {
        try (TestNode node = new TestNode(folder)) {
            Random random = new Random(1);
            List<Want> wants =
                    node
                            .create(WordTable.KEYED, "bucket.num=" + Limits.MAX_BUCKETS)
                            .buckets(0)
                            .stream()
                            .map(bucket -> Want.log(bucket, random.nextLong(1L << 40)))
                            .toList();
            node.acquire("wide", Duration.ofHours(1), wants);
            node.close();
            node.start();

            assertThat(
                            node.leases().get(0).tables().get(0).buckets().stream()
                                    .map(b -> Want.log(b.bucket(), b.logOffset()))
                                    .toList())
                    .isEqualTo(wants);
        }
    }

    @Test
    void aSnapshotThatCannotBeTakenFailsTheCallerThatWaitsForIt() {
        try (TestNode node = new TestNode(folder)) {
            node.create(WordTable.KEYED);
            node.write(0, 10, "w");
            node.remote().goDown();

            assertThatThrownBy(node::snapshot)
                    .hasMessageContaining("Cannot snapshot bucket 0 of fluss.words");
            var pastTheEnd =
                    new TierMessages.TakeSnapshots(
                            List.of(new DataMessages.BucketOffset(node.bucket(), 11)));
            assertThatThrownBy(() -> node.client().call(Api.TAKE_SNAPSHOTS, pastTheEnd).join())
                    .hasMessageContaining("whose end is 10");
            node.remote().recover();
            assertThat(node.words(node.snapshot().id())).isEqualTo(Map.of("w", 10L));
        }
    }
}
