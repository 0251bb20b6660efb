package io.flusslite.client.transport;

import static io.flusslite.client.transport.PlayedCluster.TABLE;
import static io.flusslite.common.Refusals.assertRefused;
import static io.flusslite.common.protocol.ClusterMessages.NO_NODE;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.LogScanner;
import io.flusslite.client.ScanResult;
import io.flusslite.client.TableWriter;
import io.flusslite.common.admin.LogBounds;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.Failure;
import io.flusslite.common.protocol.TierMessages;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Column;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The client's timeouts are an hour, so a test passes only if nothing waits for one. */
@Timeout(60)
class FailoverTest {
    private static final String HOUR = "3600s";
    private static final List<BucketId> BUCKETS = TABLE.buckets(0);
    private static final List<Column> COLUMNS = TABLE.schema().columns();

    /** Enough keys that every bucket gets some. */
    private static final int ROUND_ROWS = 30;

    @AutoClose private final PlayedCluster cluster = new PlayedCluster();
    @AutoClose private FlussLiteClient client;
    private TableWriter writer;
    private LogScanner scanner;
    private long written;
    private final Map<BucketId, List<Long>> read = new HashMap<>();

    FailoverTest() throws IOException {}

    @Test
    void writesAndReadsFollowLeadersThatMove() {
        connect(Map.of(), 0);
        Random random = new Random(1);
        for (int round = 0; round < 30; round++) {
            writeRound();
            cluster.elect(0, random.nextInt(3), random.nextInt(3), random.nextInt(3));
            flushAndReadAll();
        }
    }

    @Test
    void aClientOutlivesItsOnlyBootstrapNode() throws IOException {
        connect(Map.of(), 0);
        writeRound();
        flushAndReadAll();

        cluster.kill(0);
        writeRound();
        cluster.elect(2, 1, 1, 2);

        flushAndReadAll();
        assertThat(client.admin().tables("db")).containsExactly("at node 2");
    }

    @Test
    void callsLeaveASilentNodeThoughAnotherStillNamesIt() {
        connect(Map.of(), 0);
        cluster.elect(0, 0, 0, 0);
        writeRound();
        flushAndReadAll();

        cluster.silence(0);
        cluster.cutOff(1);
        writeRound();
        cluster.elect(2, 2, 2, 2);

        assertThat(client.admin().tables("db")).containsExactly("at node 2");
        flushAndReadAll();
    }

    @Test
    void aSilentFirstBootstrapNodeHoldsUpNoCallThatAnyNodeAnswers() {
        cluster.silence(0);
        connect(Map.of(), 0, 1);

        assertThat(
                        Futures.await(
                                        client.call(
                                                Api.TAKE_SNAPSHOTS,
                                                new TierMessages.TakeSnapshots(List.of())))
                                .done())
                .isTrue();
    }

    @Test
    void aReaderLeavesADeposedLeaderThatOnlyFindsNothing() {
        connect(Map.of(), 1);
        writeRound();
        flushAndReadAll();

        cluster.cutOff(1);
        cluster.elect(0, 0, 0, 2);
        try (FlussLiteClient other = FlussLiteClient.connect(cluster.address(0).toString());
                TableWriter elsewhere = other.newWriter(TABLE)) {
            writer = elsewhere;
            writeRound();
            flushAndReadAll();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"leaderless", "silent", "dead"})
    void oneBucketInTroubleHoldsUpNoOther(String trouble) throws IOException {
        connect(Map.of(), 0);
        writeRound();
        flushAndReadAll();
        switch (trouble) {
            case "leaderless" -> cluster.elect(0, 0, NO_NODE, 2);
            case "silent" -> cluster.silence(1);
            default -> cluster.kill(1);
        }

        for (int round = 0; round < 5; round++) {
            int first = read.get(BUCKETS.get(0)).size();
            int last = read.get(BUCKETS.get(2)).size();
            writeRound();
            readUntil(
                    () ->
                            read.get(BUCKETS.get(0)).size() > first
                                    && read.get(BUCKETS.get(2)).size() > last);
        }
        assertThat(writer.pendingRows()).isPositive();

        cluster.elect(0, 0, 2, 2);
        flushAndReadAll();
    }

    @Test
    void aBucketThatStaysRefusedFailsTheWriterInTheServersWords() {
        cluster.refuseWrites(
                1, new Failure(ErrorCode.NOT_ENOUGH_REPLICAS, "Only 1 of 3 is in sync."));
        connect(Map.of("client.retry-timeout", "300ms"), 0);

        assertRefused(
                () -> {
                    writeRound();
                    writer.flush();
                },
                ErrorCode.NOT_ENOUGH_REPLICAS,
                "Cannot write to db.t: Only 1 of 3 is in sync. Gave up after 300 ms.");
    }

    @Test
    void offsetsOfSeveralLeadersComeAsOneAnswer() {
        connect(Map.of(), 0);
        writeRound();
        writer.flush();
        cluster.elect(0, 2, 1, 1);
        List<BucketId> asked =
                List.of(BUCKETS.get(2), BUCKETS.get(0), BUCKETS.get(1), BUCKETS.get(0));

        assertThat(client.admin().logBounds(asked))
                .extracting(LogBounds::endOffset)
                .containsExactly(
                        cluster.rows(2), cluster.rows(0), cluster.rows(1), cluster.rows(0));
        assertThat(client.admin().logBounds(List.of())).isEmpty();
    }

    @Test
    void aHealthyClusterGetsFarFewerQuestionsThanFetches() {
        connect(Map.of("client.scanner.log.fetch.wait-max-time", "20ms"), 0);
        writeRound();
        flushAndReadAll();
        int questions = cluster.requests(Api.FIND_LEADERS);
        int fetches = cluster.requests(Api.FETCH);

        readUntil(() -> cluster.requests(Api.FETCH) >= fetches + 150);

        assertThat(cluster.requests(Api.FIND_LEADERS) - questions).isLessThan(10);
    }

    private void connect(Map<String, String> overrides, Integer... bootstrap) {
        Map<String, String> options = new HashMap<>();
        options.put(
                "bootstrap.servers",
                Stream.of(bootstrap)
                        .map(node -> cluster.address(node).toString())
                        .collect(Collectors.joining(",")));
        Stream.of("connect", "request", "retry")
                .forEach(name -> options.put("client." + name + "-timeout", HOUR));
        options.putAll(overrides);
        client = FlussLiteClient.connect(options);
        writer = client.newWriter(TABLE);
        scanner = client.newLogScanner(TABLE, COLUMNS);
        for (BucketId bucket : BUCKETS) {
            scanner.seek(bucket, 0);
            read.put(bucket, new ArrayList<>());
        }
    }

    private void writeRound() {
        for (int row = 0; row < ROUND_ROWS; row++) {
            writer.append(written++);
        }
    }

    /** Every row so far arrives once, and each bucket's in order. */
    private void flushAndReadAll() {
        writer.flush();
        readUntil(() -> read.values().stream().mapToInt(List::size).sum() >= written);
        assertThat(read.values()).allSatisfy(rows -> assertThat(rows).isSorted());
        assertThat(read.values().stream().flatMap(List::stream).sorted().toList())
                .isEqualTo(LongStream.range(0, written).boxed().toList());
    }

    private void readUntil(BooleanSupplier done) {
        while (!done.getAsBoolean()) {
            for (ScanResult result : scanner.poll(Duration.ofMillis(50))) {
                if (result instanceof ScanResult.Failed failed) {
                    throw failed.failure();
                }
                ((ScanResult.Rows) result)
                        .asRows(COLUMNS)
                        .forEach(row -> read.get(result.bucket()).add((Long) row.values().get(0)));
            }
        }
    }
}
