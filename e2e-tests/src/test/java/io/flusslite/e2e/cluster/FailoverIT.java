package io.flusslite.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.LogScanner;
import io.flusslite.client.ScanResult;
import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.admin.LeaseInfo;
import io.flusslite.common.admin.Snapshot;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.manifest.Manifest;
import io.flusslite.common.manifest.RemoteSegment;
import io.flusslite.common.protocol.Api;
import io.flusslite.e2e.Testbed;
import io.flusslite.e2e.cluster.NumberedTable.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Leaders change, and the next one goes on from what the last one left. */
class FailoverIT extends ClusterFixture {
    @Test
    void overlappingRemoteSegmentsAreReadByOffsetByTimeAndByAStoreThatRecovers() {
        NumberedTable table = table(Kind.KEYED, 0, 1, 2);
        table.write(SEGMENT_ROWS);
        cluster.client().admin().snapshot(table.info());
        long snapshotOffset = table.rows();
        table.write(SEGMENT_ROWS);
        table.awaitTiered(
                table.localSegments(cluster.node(0)).stream().max(Long::compare).orElseThrow());

        cluster.node(0).stop();
        table.awaitLeader(1);
        long handedOverAt = table.rows();
        table.write(2 * SEGMENT_ROWS);
        table.awaitTiered(handedOverAt + SEGMENT_ROWS);

        Manifest manifest = table.manifest();
        assertThat(manifest.gaps()).isEmpty();
        assertThat(manifest.segments()).anyMatch(RemoteSegment::isEndClipped);
        RemoteSegment clipped =
                manifest.segments().stream()
                        .filter(RemoteSegment::isEndClipped)
                        .findFirst()
                        .orElseThrow();
        RemoteSegment successor = manifest.segmentAt(clipped.logicalEndOffset()).orElseThrow();
        assertThat(successor.startOffset())
                .isLessThan(clipped.endOffset())
                .isGreaterThan(snapshotOffset);

        // With no disk, the preferred leader has the overlap only in the remote tier.
        Testbed.eventually().until(() -> table.localSegments(cluster.node(1)).get(0) > 0);
        cluster.node(0).wipe();
        cluster.node(0).restart();
        table.awaitLeader(0);
        assertThat(table.localSegments(cluster.node(0)).get(0)).isGreaterThan(clipped.endOffset());
        assertThat(cluster.client().admin().snapshots(table.bucket()))
                .extracting(Snapshot::logOffset)
                .containsExactly(snapshotOffset);

        table.assertWhole();
        List<Long> times = commitTimes(table);
        for (long offset = successor.startOffset() - 1; offset <= clipped.endOffset(); offset++) {
            table.assertLogFrom(offset);
            long time = times.get((int) offset);
            assertThat(
                            cluster.client()
                                    .admin()
                                    .logBounds(List.of(table.bucket()), time)
                                    .get(0)
                                    .offsetAtTimestamp())
                    .hasValue(times.indexOf(time));
        }
    }

    @Test
    void aFollowerThatCaughtUpFromTheRemoteTierLeadsAndKnowsAResentBatch() {
        long writer = 7;
        List<NumberedTable> tables = List.of(table(Kind.LOG, 0, 1, 2), table(Kind.KEYED, 0, 1, 2));
        tables.forEach(table -> table.write(5));
        cluster.node(0).stop();
        for (NumberedTable table : tables) {
            table.awaitLeader(1);
            send(1, table, writer, 1, table.takeRow());
            table.write(2 * SEGMENT_ROWS);
            if (table.info().schema().hasPrimaryKey()) {
                cluster.client().admin().snapshot(table.info());
            }
            Testbed.eventually().until(() -> table.localSegments(cluster.node(1)).get(0) > 5);
        }

        cluster.node(0).restart();

        for (NumberedTable table : tables) {
            table.awaitLeader(0);
            assertThat(table.localSegments(cluster.node(0)).get(0))
                    .as("the start of a log that never had the batch")
                    .isGreaterThan(5);
            send(0, table, writer, 1, NumberedTable.row(5));
            send(0, table, writer, 2, table.takeRow());
            table.assertWhole();
        }
    }

    @ParameterizedTest
    @EnumSource(Kind.class)
    void aWriteWhoseReplyIsLostWithItsLeaderTakesEffectOnce(Kind kind) {
        NumberedTable table = table(kind, 0, 1, 2);
        table.write(3);
        int writesAtSuccessor = cluster.port(1).requests(Api.WRITE);
        // The proxy's own thread ends the leader, before the client can try again.
        CompletableFuture<Void> ended =
                cluster.port(0).loseNextReply(Api.WRITE).thenRun(cluster.node(0)::stop);

        table.write(1);

        assertThat(ended).succeedsWithin(Testbed.PATIENCE);
        assertThat(cluster.port(1).requests(Api.WRITE)).isGreaterThan(writesAtSuccessor);
        table.assertWhole();
    }

    @Test
    void followersKeepOnlyTheNewestLogOnTheirDisks() {
        for (Kind kind : Kind.values()) {
            NumberedTable table = new NumberedTable(cluster.client(), kind, 3);
            table.write(6 * SEGMENT_ROWS);
            if (kind == Kind.KEYED) {
                cluster.client().admin().snapshot(table.info());
            }

            for (int node : ProxiedCluster.NODES) {
                // The newest segment, and one that reaches past what the leader has tiered.
                long bound = 3L * SEGMENT_ROWS * NumberedTable.ROW_BYTES;
                Testbed.eventually()
                        .untilAsserted(
                                () ->
                                        assertThat(table.localLogBytes(cluster.node(node)))
                                                .as("the %s log of node %d", kind, node)
                                                .isBetween(1L, bound));
            }
            table.assertWhole();
        }
    }

    @Test
    void aLeaseOutlivesItsCoordinator() {
        NumberedTable table = new NumberedTable(cluster.client(), Kind.KEYED, 3);
        table.write(10);
        LeaseId lease = new LeaseId("reader", "1");
        Snapshot held = table.lease(lease);
        LeaseInfo before = cluster.client().admin().leases().get(0);
        int coordinator = cluster.client().cluster().status().coordinator();

        cluster.node(coordinator).kill();

        assertThat(cluster.client().cluster().status().coordinator()).isNotEqualTo(coordinator);
        assertThat(cluster.client().admin().leases())
                .singleElement()
                .returns(lease, LeaseInfo::id)
                .returns(before.expiresAtMillis(), LeaseInfo::expiresAtMillis);
        table.assertOutlastsNewerSnapshots(held);
    }

    /** Repeats the batch while the node is not yet ready to lead, as a writer would. */
    private static void send(
            int node, NumberedTable table, long writer, long sequence, List<Object> row) {
        Testbed.eventually()
                .ignoreExceptionsMatching(
                        failure -> FlussLiteException.from(failure).code().isRetriable())
                .untilAsserted(
                        () ->
                                DirectCalls.write(
                                        cluster.direct(node),
                                        table.info(),
                                        table.bucket(),
                                        writer,
                                        sequence,
                                        row));
    }

    /** For each offset. */
    private static List<Long> commitTimes(NumberedTable table) {
        List<Long> times = new ArrayList<>();
        try (LogScanner scanner =
                cluster.client()
                        .newLogScanner(table.info(), table.info().schema().select(List.of("id")))) {
            scanner.seek(table.bucket(), 0);
            Testbed.eventually()
                    .until(
                            () -> {
                                scanner.poll(Testbed.PATIENCE)
                                        .forEach(
                                                batch ->
                                                        times.add(
                                                                ((ScanResult.Rows) batch)
                                                                        .commitTimeMillis()));
                                return times.size() == table.rows();
                            });
        }
        return times;
    }
}
