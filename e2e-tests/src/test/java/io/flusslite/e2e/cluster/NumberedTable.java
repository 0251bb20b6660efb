package io.flusslite.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.LogScanner;
import io.flusslite.client.Lookuper;
import io.flusslite.client.RowReader;
import io.flusslite.client.ScanResult;
import io.flusslite.client.TableRow;
import io.flusslite.client.TableWriter;
import io.flusslite.client.transport.Futures;
import io.flusslite.common.admin.BucketStatus;
import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.admin.LogBounds;
import io.flusslite.common.admin.Snapshot;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.manifest.Manifest;
import io.flusslite.common.protocol.LeaseMessages.Acquire;
import io.flusslite.common.protocol.LeaseMessages.Want;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.type.DataType;
import io.flusslite.e2e.Testbed;
import io.flusslite.testkit.ServerProcess;
import java.io.File;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A table of {@code (id, noise)} in one bucket, which is written with the ids 0, 1, 2 and so on. So
 * each row's id is its offset, whether or not it is a primary key.
 */
final class NumberedTable {
    static final int ROW_BYTES = 1000;

    private static final AtomicInteger TABLES = new AtomicInteger();

    enum Kind {
        LOG,
        KEYED
    }

    private final FlussLiteClient client;
    private final TableInfo info;
    private final AtomicLong rows;

    NumberedTable(FlussLiteClient client, Kind kind, int replicas) {
        this(client, create(client, kind, replicas), new AtomicLong());
    }

    private NumberedTable(FlussLiteClient client, TableInfo info, AtomicLong rows) {
        this.client = client;
        this.info = info;
        this.rows = rows;
    }

    /** The same table through another client. */
    NumberedTable through(FlussLiteClient other) {
        return new NumberedTable(other, info, rows);
    }

    TableInfo info() {
        return info;
    }

    BucketId bucket() {
        return info.buckets(Partition.WHOLE_TABLE.id()).get(0);
    }

    long rows() {
        return rows.get();
    }

    BucketStatus status() {
        return client.cluster().buckets(info).get(0);
    }

    void awaitLeader(int node) {
        Testbed.eventually()
                .untilAsserted(() -> assertThat(status()).returns(node, BucketStatus::leader));
    }

    Manifest manifest() {
        return client.admin().manifest(bucket());
    }

    /** Its noise cannot be compressed. */
    static List<Object> row(long id) {
        byte[] noise = new byte[ROW_BYTES];
        new Random(id).nextBytes(noise);
        return List.of(id, noise);
    }

    /** The next row, for a caller that sends it itself. */
    List<Object> takeRow() {
        return row(rows.getAndIncrement());
    }

    /** Writes a batch for each row, so that every replica rolls where its segment size says. */
    void write(int count) {
        try (TableWriter writer = client.newWriter(info)) {
            for (int i = 0; i < count; i++) {
                writer.append(takeRow().toArray());
                writer.flush();
            }
        }
    }

    /** Waits until the remote log has every row below an offset. */
    void awaitTiered(long offset) {
        Testbed.eventually()
                .untilAsserted(
                        () ->
                                assertThat(manifest().endOffset().orElse(0))
                                        .isGreaterThanOrEqualTo(offset));
    }

    /** The first offset of each segment on a node's disk, in order. */
    List<Long> localSegments(ServerProcess node) {
        return logFiles(node)
                .map(File::getName)
                .filter(name -> name.endsWith(".log"))
                .map(name -> Long.valueOf(name.replace(".log", "")))
                .sorted()
                .toList();
    }

    long localLogBytes(ServerProcess node) {
        return logFiles(node).mapToLong(File::length).sum();
    }

    /** The log has each row from an offset on once and in order. */
    void assertLogFrom(long offset) {
        List<Column> columns = info.schema().columns();
        long next = offset;
        try (LogScanner scanner = client.newLogScanner(info, columns)) {
            scanner.seek(bucket(), offset);
            while (next < rows()) {
                List<ScanResult> results = scanner.poll(Testbed.PATIENCE);
                assertThat(results).as("a poll at offset %d of %d", next, rows()).isNotEmpty();
                for (ScanResult result : results) {
                    if (result instanceof ScanResult.Failed failed) {
                        throw failed.failure();
                    }
                    ScanResult.Rows batch = (ScanResult.Rows) result;
                    assertThat(batch.baseOffset() + batch.firstRow()).isEqualTo(next);
                    assertThat(batch.logEndOffset())
                            .as("the log's end")
                            .isLessThanOrEqualTo(rows());
                    for (TableRow row : batch.asRows(columns)) {
                        assertRow(row, next++);
                    }
                }
            }
        }
    }

    /** The log has every row once and nothing else, and so does the store if there is one. */
    void assertWhole() {
        assertThat(client.admin().logBounds(List.of(bucket())))
                .singleElement()
                .returns(rows(), LogBounds::endOffset);
        assertLogFrom(0);
        if (info.schema().hasPrimaryKey()) {
            try (Lookuper lookuper = client.newLookuper(info, info.schema().columns())) {
                var found =
                        LongStream.range(0, rows()).mapToObj(id -> lookuper.lookup(id)).toList();
                for (int id = 0; id < found.size(); id++) {
                    Optional<TableRow> row = Futures.await(found.get(id));
                    assertThat(row).as("the row with id %d", id).isPresent();
                    assertRow(row.orElseThrow(), id);
                }
            }
        }
    }

    /** Takes a snapshot of all rows so far, and holds it. */
    Snapshot lease(LeaseId lease) {
        client.admin().snapshot(info);
        var request =
                new Acquire(
                        lease,
                        "a test",
                        OptionalLong.empty(),
                        List.of(Want.current(bucket(), rows())));
        return Testbed.eventually()
                .until(
                        () -> client.leases().acquire(request).join().grants().get(0).snapshot(),
                        Optional::isPresent)
                .orElseThrow();
    }

    /** Takes newer snapshots until retention has run, and shows that it has spared a leased one. */
    void assertOutlastsNewerSnapshots(Snapshot leased) {
        for (int i = 0; i < 2; i++) {
            write(1);
            client.admin().snapshot(info);
        }
        Testbed.eventually()
                .untilAsserted(
                        () ->
                                assertThat(client.admin().snapshots(bucket()))
                                        .extracting(Snapshot::logOffset)
                                        .containsExactly(leased.logOffset(), rows()));
        List<Column> columns = info.schema().columns();
        long next = 0;
        try (RowReader reader =
                client.newSnapshotReader(info, bucket(), leased.id(), Optional.empty(), columns)) {
            RowReader.Page page;
            do {
                page = reader.poll(Testbed.PATIENCE).orElseThrow();
                for (TableRow row : page.asRows(columns)) {
                    assertRow(row, next++);
                }
            } while (!page.last());
        }
        assertThat(next).isEqualTo(leased.logOffset());
    }

    private Stream<File> logFiles(ServerProcess node) {
        File[] files = node.dataDir().resolve("buckets/" + bucket() + "/log").toFile().listFiles();
        return files == null ? Stream.empty() : Stream.of(files);
    }

    private static void assertRow(TableRow row, long id) {
        assertThat(row.kind()).isEqualTo(ChangeKind.INSERT);
        assertThat(row.values().get(0)).isEqualTo(id);
        assertThat(row.values().get(1)).isEqualTo(row(id).get(1));
    }

    private static TableInfo create(FlussLiteClient client, Kind kind, int replicas) {
        Schema schema =
                Schema.builder()
                        .column("id", DataType.BIGINT)
                        .column("noise", DataType.BYTES)
                        .primaryKey(kind == Kind.KEYED ? new String[] {"id"} : new String[0])
                        .build();
        Map<String, String> options =
                Map.of(
                        "bucket.num",
                        "1",
                        "table.replication.factor",
                        "" + replicas,
                        "table.log.tiered.local-segments",
                        "1");
        return client.admin()
                .createTable(
                        new TablePath("fluss", "t" + TABLES.incrementAndGet()),
                        TableDefinition.of(schema, options));
    }
}
