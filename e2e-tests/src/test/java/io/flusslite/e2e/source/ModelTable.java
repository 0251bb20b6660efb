package io.flusslite.e2e.source;

import static io.flusslite.e2e.Testbed.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.Admin;
import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.TableWriter;
import io.flusslite.common.admin.LogBounds;
import io.flusslite.common.protocol.LeaseMessages.BucketSnapshot;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.type.DataType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * A table of (label, id, part, padding) on the server, and a model of the rows that it must have.
 * See {@link Changelog} for the labels. Every write has been acknowledged when its method returns.
 */
final class ModelTable implements AutoCloseable {
    /** How many ids {@link #fill} writes to each part. */
    static final int KEYS = 200;

    private static final String FIRST_PART = "a";

    private final Admin admin;
    private final TableInfo info;
    private final TableWriter writer;
    private final Map<String, String> labels = new TreeMap<>();
    private final List<String> parts = new ArrayList<>();
    private final Random random = new Random(1);
    private final ScheduledExecutorService background =
            Executors.newSingleThreadScheduledExecutor();
    private Future<?> churn = new CompletableFuture<>();
    private String padding = "";
    private int version;

    ModelTable(FlussLiteClient client, TablePath path, TableDefinition definition) {
        admin = client.admin();
        info = admin.createTable(path, definition);
        writer = client.newWriter(info);
    }

    static Schema schema(String... primaryKey) {
        return Schema.builder()
                .column("label", DataType.STRING)
                .column("id", DataType.INT)
                .column("part", DataType.STRING)
                .column("padding", DataType.STRING)
                .primaryKey(primaryKey)
                .build();
    }

    TableInfo info() {
        return info;
    }

    /** Makes a filled part ten pages long, so that no reader can have fetched all of it ahead. */
    ModelTable wide() {
        padding = "x".repeat(50_000);
        return this;
    }

    ModelTable write(int... ids) {
        return write(FIRST_PART, ids);
    }

    /** Appends or upserts rows. A partition is created by its first. */
    synchronized ModelTable write(String part, int... ids) {
        if (!parts.contains(part)) {
            parts.add(part);
        }
        Arrays.stream(ids).forEach(id -> put(part, id));
        writer.flush();
        return this;
    }

    synchronized ModelTable delete(int id) {
        remove(FIRST_PART, id);
        writer.flush();
        return this;
    }

    ModelTable fill() {
        return fill(FIRST_PART);
    }

    /** Writes every key of a part, and waits for snapshots that have them. */
    ModelTable fill(String part) {
        return write(part, IntStream.range(0, KEYS).toArray()).awaitSnapshots();
    }

    /** Writes every key of every part anew. */
    synchronized ModelTable rewrite() {
        List.copyOf(parts).forEach(part -> write(part, IntStream.range(0, KEYS).toArray()));
        return this;
    }

    /** Keeps inserting, updating and deleting random keys until the test ends. */
    ModelTable churn() {
        churn =
                background.scheduleWithFixedDelay(
                        this::changeSomeKeys, 0, 50, TimeUnit.MILLISECONDS);
        return this;
    }

    /** Writes every key once more, and runs a check while nothing else is written. */
    synchronized void whileStill(Consumer<Map<String, String>> check) {
        assertThat(churn).as("the background writes").isNotDone();
        padding = "";
        check.accept(rewrite().rows());
    }

    /** The labels of the table's rows, by key. */
    synchronized Map<String, String> rows() {
        return new TreeMap<>(labels);
    }

    synchronized void dropPartition(String part) {
        parts.remove(part);
        labels.keySet().removeIf(key -> key.startsWith(part + "/"));
        admin.dropPartition(info, List.of(part));
    }

    List<BucketId> buckets() {
        return admin.partitions(info).stream()
                .flatMap(partition -> info.buckets(partition.id()).stream())
                .toList();
    }

    List<LogBounds> logs() {
        return admin.logBounds(buckets());
    }

    /** The snapshots that the server retains. */
    List<BucketSnapshot> snapshots() {
        return buckets().stream()
                .flatMap(
                        bucket ->
                                admin.snapshots(bucket).stream()
                                        .map(snapshot -> new BucketSnapshot(bucket, snapshot.id())))
                .toList();
    }

    /** Waits until all that was written is in snapshots, by when unleased older ones are gone. */
    ModelTable awaitSnapshots() {
        for (LogBounds log : logs()) {
            if (log.endOffset() > 0) {
                eventually()
                        .untilAsserted(
                                () ->
                                        assertThat(admin.snapshots(log.bucket()))
                                                .anyMatch(
                                                        snapshot ->
                                                                snapshot.logOffset()
                                                                        >= log.endOffset()));
            }
        }
        return this;
    }

    /** Waits until retention has removed the whole log. */
    void awaitExpiry() {
        eventually()
                .untilAsserted(
                        () ->
                                assertThat(logs())
                                        .allMatch(log -> log.startOffset() == log.endOffset()));
    }

    @Override
    public void close() {
        background.shutdownNow();
        writer.abort();
    }

    private synchronized void changeSomeKeys() {
        for (String part : parts) {
            put(part, random.nextInt(KEYS));
            put(part, random.nextInt(KEYS));
            remove(part, random.nextInt(KEYS));
        }
        writer.flush();
    }

    private void put(String part, int id) {
        String label = Changelog.key(part, id) + "#" + ++version;
        labels.put(Changelog.key(part, id), label);
        if (info.schema().hasPrimaryKey()) {
            writer.upsert(label, id, part, padding);
        } else {
            writer.append(label, id, part, padding);
        }
    }

    private void remove(String part, int id) {
        labels.remove(Changelog.key(part, id));
        writer.delete(part, id);
    }
}
