package io.flusslite.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.LogScanner;
import io.flusslite.client.Lookuper;
import io.flusslite.client.TableWriter;
import io.flusslite.client.transport.Futures;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TableInfo;
import io.flusslite.e2e.Testbed;
import io.flusslite.e2e.cluster.ProxiedCluster;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.awaitility.core.ConditionFactory;

/**
 * What goes on while faults strike. A log table and a primary-key table have a writer for each
 * bucket, and a Flink job copies both. All four tables are read live. Keys are looked up through a
 * client, and at each node.
 */
final class Workload implements AutoCloseable {
    private static final int MAX_ROWS_FOR_ROUND = 24;
    private static final int ROUNDS_FOR_RUSH = 8;
    private static final int NOISE_BYTES = 32;
    private static final Duration LOOKUP_REST = Duration.ofMillis(200);
    private static final Duration POLL = Duration.ofMillis(500);

    /** All that a node may say in place of an answer. */
    private static final Set<ErrorCode> REFUSALS =
            Set.of(ErrorCode.NOT_LEADER, ErrorCode.UNAVAILABLE, ErrorCode.BUSY);

    private final ProxiedCluster cluster;
    private final CheckedTable keyed;
    private final List<CheckedTable> tables;
    private final CopyJob job;
    private final Loops writers = new Loops();
    private final Loops readers = new Loops();
    private final Map<BucketId, Pace> paces = new TreeMap<>();
    private final AtomicLong answeredProbes = new AtomicLong();

    /** The writers and readers use the cluster's client, and end with it. */
    Workload(ProxiedCluster cluster, Random random) throws Exception {
        this.cluster = cluster;
        FlussLiteClient client = cluster.client();
        CheckedTable log = new CheckedTable(client, "events", Writes.toLogTable(CheckedTable.KEYS));
        keyed = new CheckedTable(client, "counters", Writes.toKeyedTable(CheckedTable.KEYS));
        CheckedTable logCopy = new CheckedTable(client, "events_copy", log.writes());
        CheckedTable keyedCopy = new CheckedTable(client, "counters_copy", keyed.writes());
        tables = List.of(log, keyed, logCopy, keyedCopy);
        job =
                new CopyJob(
                        cluster.bootstrapServers(),
                        Map.of(log.info(), logCopy.info(), keyed.info(), keyedCopy.info()));

        for (CheckedTable table : List.of(log, keyed)) {
            table.buckets()
                    .forEach(bucket -> startWriter(table, bucket, new Random(random.nextLong())));
        }
        for (CheckedTable table : tables) {
            LogScanner scanner = table.scanFromStart();
            readers.start(
                    "reader of " + table.info().path(),
                    Duration.ZERO,
                    () -> table.poll(scanner, POLL, table.history()::readLive));
        }
        Lookuper lookuper = client.newLookuper(keyed.info(), keyed.info().schema().columns());
        readers.start("lookuper", LOOKUP_REST, () -> keyed.lookUpAll(lookuper));
        for (int node : ProxiedCluster.NODES) {
            readers.start("probe of node " + node, LOOKUP_REST, () -> Futures.await(probe(node)));
        }
    }

    List<TableInfo> tables() {
        return tables.stream().map(CheckedTable::info).toList();
    }

    /** The primary-key table that is written and probed. */
    TableInfo keyedTable() {
        return keyed.info();
    }

    /** The buckets that have a writer. */
    Set<BucketId> writtenBuckets() {
        return paces.keySet();
    }

    long acknowledgedWrites() {
        return tables.stream()
                .map(CheckedTable::writes)
                .distinct()
                .flatMapToLong(writes -> LongStream.of(writes.acknowledged()))
                .sum();
    }

    long answeredProbes() {
        return answeredProbes.get();
    }

    /** A wait that ends at once if a check, a thread or the job fails. */
    ConditionFactory eventually(String what) {
        return Testbed.eventually()
                .alias(what)
                .pollInterval(Duration.ofMillis(25))
                .failFast(this::requireSound);
    }

    /** Returns when each writer is some way into a run of rounds with no rest between them. */
    void rush() {
        paces.values().forEach(pace -> pace.hurryUntil(pace.rounds() + ROUNDS_FOR_RUSH));
        awaitRounds(writtenBuckets(), 1);
    }

    /**
     * Waits until each bucket has taken writes for some time, as measured by its writer's rests.
     */
    void awaitWritesFor(Collection<BucketId> buckets, Duration time) {
        paces.values().forEach(Pace::calmDown);
        awaitRounds(buckets, time.dividedBy(Pace.REST));
    }

    /** Waits until so many rounds that begin after now are acknowledged in each bucket. */
    void awaitRounds(Collection<BucketId> buckets, long count) {
        Map<BucketId, Long> goals =
                buckets.stream()
                        .collect(
                                Collectors.toMap(
                                        bucket -> bucket,
                                        bucket -> paces.get(bucket).rounds() + 1 + count));
        eventually("writes go on")
                .untilAsserted(
                        () ->
                                assertThat(
                                                buckets.stream()
                                                        .filter(
                                                                bucket ->
                                                                        paces.get(bucket).rounds()
                                                                                < goals.get(
                                                                                        bucket)))
                                        .as("stalled buckets")
                                        .isEmpty());
    }

    /**
     * Waits until new writes have reached every bucket, the Flink job's copies, and all readers.
     */
    void awaitProgress() {
        paces.values().forEach(pace -> pace.hurryUntil(pace.rounds() + 2));
        awaitRounds(writtenBuckets(), 1);
        awaitReaders();
    }

    /**
     * Looks up every key at one node, now. Completes with the node's refusals, when each bucket has
     * been answered or refused.
     */
    CompletableFuture<List<ErrorCode>> probe(int node) {
        List<CompletableFuture<Optional<ErrorCode>>> outcomes =
                keyed.buckets().stream()
                        .map(
                                bucket ->
                                        keyed.lookUpAt(node, cluster.direct(node), bucket)
                                                .handle((answered, failure) -> refusal(failure)))
                        .toList();
        return CompletableFuture.allOf(outcomes.toArray(CompletableFuture<?>[]::new))
                .thenApply(
                        done ->
                                outcomes.stream()
                                        .flatMap(outcome -> outcome.join().stream())
                                        .toList());
    }

    /** Stops writing, and checks the final state of every table against its history. */
    void finish() {
        writers.finish();
        awaitReaders();
        readers.finish();
        tables.forEach(CheckedTable::readFinally);
        requireSound();
        assertThat(answeredProbes()).as("lookups that a node answered directly").isPositive();
    }

    @Override
    public void close() {
        writers.abort();
        readers.abort();
        job.close();
    }

    private void startWriter(CheckedTable table, BucketId bucket, Random random) {
        TableWriter writer = cluster.client().newWriter(table.info());
        Writes writes = table.writes();
        List<Integer> keys = table.keysOf(bucket);
        AtomicLong serial = new AtomicLong();
        Pace pace = paces.computeIfAbsent(bucket, first -> new Pace());
        Runnable round =
                () -> {
                    for (int rows = random.nextInt(MAX_ROWS_FOR_ROUND); rows >= 0; rows--) {
                        int key = keys.get(random.nextInt(keys.size()));
                        long step = writes.begin(key);
                        byte[] noise = new byte[NOISE_BYTES];
                        random.nextBytes(noise);
                        if (writes.deletes(step)) {
                            writer.delete(key);
                        } else {
                            writer.append(key, step, serial.getAndIncrement(), noise);
                        }
                    }
                    writer.flush();
                    keys.forEach(writes::acknowledge);
                    pace.endRound();
                };
        writers.start("writer of " + bucket.describe(table.info().path()), Duration.ZERO, round);
    }

    private void awaitReaders() {
        Map<CheckedTable, long[]> goals =
                tables.stream()
                        .collect(
                                Collectors.toMap(
                                        table -> table, table -> table.writes().acknowledged()));
        eventually("the readers catch up")
                .untilAsserted(
                        () ->
                                assertThat(
                                                tables.stream()
                                                        .filter(
                                                                table ->
                                                                        !table.history()
                                                                                .hasReadLive(
                                                                                        goals.get(
                                                                                                table)))
                                                        .map(table -> table.info().path()))
                                        .as("tables whose reader is behind")
                                        .isEmpty());
    }

    private Optional<ErrorCode> refusal(Throwable failure) {
        if (failure == null) {
            answeredProbes.incrementAndGet();
            return Optional.empty();
        }
        FlussLiteException known = FlussLiteException.from(failure);
        if (!REFUSALS.contains(known.code())) {
            throw known;
        }
        return Optional.of(known.code());
    }

    private void requireSound() {
        assertThat(tables.stream().flatMap(table -> table.history().anomalies().stream()))
                .as("anomalies")
                .isEmpty();
        writers.requireNoFailure();
        readers.requireNoFailure();
        job.requireRunning();
    }
}
