package io.flusslite.server.bucket;

import static io.flusslite.server.WordTable.batch;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.batch.BatchEncoder;
import io.flusslite.common.batch.BatchFilter;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.JavaValues;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.filter.Filter;
import io.flusslite.common.protocol.DataMessages.ReadSnapshot;
import io.flusslite.common.segment.LogSlice;
import io.flusslite.common.table.Alteration;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.ColumnChange;
import io.flusslite.common.table.Compression;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.type.DataType;
import io.flusslite.server.Faults;
import io.flusslite.server.TestTier;
import io.flusslite.server.WordTable;
import io.flusslite.server.disk.Disk;
import io.flusslite.server.disk.DiskSpace;
import io.flusslite.server.kv.KvEngine;
import io.flusslite.server.kv.KvReads;
import io.flusslite.server.kv.KvStore;
import io.flusslite.server.log.LocalLog;
import io.flusslite.server.retention.BucketHistory;
import io.flusslite.server.retention.Ledger;
import io.flusslite.server.retention.RetentionRules;
import io.flusslite.server.retention.StoredSnapshot;
import io.flusslite.server.tiering.RemoteTier;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** One primary-key bucket on real stores, with the test as its coordinator. */
class BucketTest {
    private static final FlussLiteException CLOSED = FlussLiteException.invalid("closed");

    @TempDir Path folder;

    private final ExecutorService owners = Executors.newCachedThreadPool();
    private final AtomicLong freeBytes = new AtomicLong(Long.MAX_VALUE);
    private TestTier world;
    private TableInfo table;
    private BucketId id;
    private Ledger ledger;
    private BucketContext context;
    private Bucket bucket;
    private long rowsSent;

    /** Runs once, on the owner, as the next write asks for its commit time. */
    private volatile Runnable onNextAppend = () -> {};

    @BeforeEach
    void start() throws IOException {
        world = new TestTier(folder);
        newBucket(1);
    }

    @AfterEach
    void stop() throws IOException {
        bucket.close(CLOSED).join();
        owners.shutdown();
        world.close();
    }

    @ParameterizedTest
    @EnumSource
    void aFaultAtAnyStepOfASnapshotLosesNothingAndASweepLeavesNothingElse(Faults.Kind fault)
            throws IOException {
        Set<String> spoiled = new HashSet<>();
        for (int step = 0; ; step++) {
            bucket.close(CLOSED).join();
            world.store.deleteAll("kv");
            newBucket(2 + step);
            write("1=a");
            snapshot();
            write("2=b");
            world.faults.calls().clear();
            world.faults.arm(fault, step);
            catchThrowable(this::snapshot);
            Thread.interrupted();
            if (!world.faults.hasStruck()) {
                break;
            }
            spoiled.add(world.faults.calls().get(step));
            world.faults.recover();

            world.sweep(context.remote(), id, ledger.history(id));
            assertThat(world.keys())
                    .as("step %d", step)
                    .hasSameElementsAs(
                            ledger.history(id).files().map(StoredSnapshot.File::key).toList());
            restartWithout("kv");
            assertThat(rows()).as("step %d", step).containsExactly("+I[1, a]", "+I[2, b]");
        }
        assertThat(spoiled)
                .containsExactlyInAnyOrder(
                        "requireAvailable", "read", "upload", "commit", "delete");
    }

    @Test
    void onlyCommittedRowsAreCountedAlsoAfterTheLocalFilesAreLost() throws IOException {
        assertThat(bucket.rowCount().join()).isZero();
        assertThat(bucket.storeFolder()).doesNotExist();
        write("1=a", "2=b");

        // A write's commit is queued behind the tasks that have arrived meanwhile.
        CompletableFuture<CompletableFuture<Long>> between = new CompletableFuture<>();
        onNextAppend = () -> between.complete(bucket.rowCount());
        write("1=c", "2", "3=d", "4=e", "5=f");
        assertThat(between.join().join()).isEqualTo(2);
        assertThat(bucket.rowCount().join()).isEqualTo(4);

        snapshot();
        restartWithout("");
        assertThat(bucket.rowCount().join()).isEqualTo(4);
    }

    @Test
    void aFilteredReadWalksABoundedNumberOfBatches() throws IOException {
        for (int id = 0; id < 8; id++) {
            write(id + "=a");
        }
        BatchFilter noRow = BatchFilter.of(Optional.of(new Filter.AnyOf(List.of())));

        LogSlice slice = bucket.log().read(0, Optional.empty(), noRow, 8 << 10);
        assertThat(slice.batches())
                .hasSize(4)
                .allMatch(bytes -> Batch.read(bytes.duplicate()).isSkipped());
        assertThatThrownBy(() -> bucket.write(slice.batches().get(0)).join())
                .hasMessageContaining("does not fit");
    }

    @Test
    void aRefusedSnapshotTakesOnlyItsOwnFilesWithIt() throws IOException {
        write("1=a");
        snapshot();
        List<String> first = world.keys();
        write("2=b");
        new SnapshotTaker(
                        context,
                        upload -> {
                            assertThat(upload.files()).anyMatch(file -> first.contains(file.key()));
                            return CompletableFuture.completedFuture(OptionalLong.empty());
                        })
                .take(bucket);

        assertThat(world.keys()).isEqualTo(first);
        restartWithout("");
        assertThat(rows()).containsExactly("+I[1, a]");
    }

    @Test
    void aStoreIsRecoveredThroughRemoteSegmentsAndKnowsItsWriters() throws IOException {
        write("1=a");
        snapshot();
        write("1=b", "2=b");
        write("2", "3=c");
        write("4=only local");
        bucket.tier();
        restartWithout("");

        assertThat(rows()).containsExactly("+I[1, b]", "+I[3, c]");
        bucket.write(batch(1, 5, "2", "3=c").bytes()).join();
        assertThat(bucket.log().endOffset()).as("a repeat is known").isEqualTo(6);
    }

    @Test
    void aSnapshotThatIsRetiredDuringItsDownloadGivesWayToTheNewest() throws IOException {
        write("1=a");
        snapshot();
        BucketHistory retired = ledger.history(id);
        write("2=b");
        snapshot();
        bucket.close(CLOSED).join();
        Disk.deleteTree(bucket.storeFolder());
        open();
        Iterator<BucketHistory> heard = List.of(retired).iterator();

        try (KvStore store =
                new KvRecovery(
                                context,
                                table,
                                bucket.storeFolder(),
                                bucket.log(),
                                LocalLog.open(folder.resolve("none"), 1).state(),
                                () -> heard.hasNext() ? heard.next() : ledger.history(id))
                        .open()) {
            assertThat(KvRecovery.appliedOffset(store)).isEqualTo(2);
        }
    }

    @Test
    void aSharedFileThatHasGoneMissingIsUploadedAgain() throws IOException {
        write("1=a");
        snapshot();
        world.store.delete(
                world.keys().stream().filter(KvEngine::isImmutable).findFirst().orElseThrow());
        write("2=b");
        snapshot();
        restartWithout("");

        assertThat(rows()).containsExactly("+I[1, a]", "+I[2, b]");
    }

    @Test
    void aLostLogDoesNotCostTheRemoteOneWithoutTheOperatorsWord() throws IOException {
        write("1=a");
        write("2=b");
        bucket.tier();
        snapshot();
        restartWithout("");

        assertThatThrownBy(bucket::log)
                .hasMessageContainingAll("Put that folder back", "log.recovery.accept-gap");
    }

    @Test
    void damageToASnapshotsListOfFilesIsFoundBeforeItIsRead() throws IOException {
        write("1=a");
        snapshot();
        Path object =
                Path.of(
                        world.store.locate(
                                world.keys().stream()
                                        .filter(key -> key.contains("MANIFEST"))
                                        .findFirst()
                                        .orElseThrow()));
        byte[] bytes = Files.readAllBytes(object);
        bytes[5] ^= 0x40; // A length past the file's end, which RocksDB could take for a torn tail.
        Files.write(object, bytes);

        assertThatThrownBy(
                        () ->
                                context.snapshots()
                                        .checkOut(ledger.history(id).newest().orElseThrow()))
                .hasMessageContainingAll(object.toString(), "checksum");
    }

    @Test
    void aStoreOfAnotherTableIsNotTrusted() throws IOException {
        write("1=a");
        bucket.store().join().flush();
        bucket.close(CLOSED).join();
        Path foreign = bucket.storeFolder();
        newBucket(2);
        write("2=b");
        bucket.close(CLOSED).join();
        Disk.deleteTree(bucket.storeFolder());
        Files.move(foreign, bucket.storeFolder());
        open();

        assertThat(rows()).containsExactly("+I[2, b]");
    }

    @Test
    void closingDiscardsWhatIsInMemoryAndAlteringPreservesIt() throws IOException {
        write("1=a");
        bucket.close(CLOSED).join();
        assertThat(bucket.storeFolder()).doesNotExist();

        open();
        KvStore before = bucket.store().join();
        bucket.alter(world.createTable(1, WordTable.KEYED, Map.of("table.log.ttl", "1d"))).join();
        assertThat(bucket.store().join()).as("no option of the store's").isSameAs(before);
        bucket.alter(world.createTable(1, WordTable.KEYED, Map.of("table.kv.compression", "ZSTD")))
                .join();

        assertThat(bucket.storeFolder())
                .isDirectoryContaining("glob:**.sst")
                .isDirectoryContaining(
                        file ->
                                file.getFileName().toString().startsWith("OPTIONS")
                                        && text(file).contains("compression=kZSTD"));
        write("2=b");
        assertThat(rows()).containsExactly("+I[1, a]", "+I[2, b]");
    }

    @Test
    void aNodeThatHasNotHeardOfASchemaNeitherTakesNorReplaysItsBatches() throws IOException {
        TableInfo altered =
                table.with(
                        Alteration.apply(
                                table.definition(),
                                List.of(ColumnChange.moveFirst("word")),
                                Optional.empty(),
                                0));
        RowBatch row = new RowBatch(altered.schema().types());
        JavaValues.append(row.column(0), DataType.STRING, "b");
        JavaValues.append(row.column(1), DataType.INT, 2);
        row.finishRow(ChangeKind.INSERT);
        byte[] newer = BatchEncoder.forLog(altered.schema(), Compression.NONE).encode(row, 2, 1);
        write("1=a");
        assertThatThrownBy(() -> bucket.write(ByteBuffer.wrap(newer)).join())
                .matches(e -> FlussLiteException.from(e).code() == ErrorCode.SCHEMA_NOT_KNOWN);
        bucket.alter(altered).join();
        bucket.write(ByteBuffer.wrap(newer)).join();

        restartWithout("kv"); // With the first schema.

        assertThatThrownBy(() -> bucket.store().join())
                .matches(e -> FlussLiteException.from(e).code() == ErrorCode.SCHEMA_NOT_KNOWN);
        bucket.alter(altered).join();
        ReadSnapshot all = new ReadSnapshot(id, 0, Optional.empty(), List.of(0, 1), 1 << 20);
        assertThat(
                        WordTable.rows(
                                KvReads.page(bucket.store().join(), altered.definition(), all)
                                        .payload()))
                .containsExactly("+I[1, a]", "+I[2, b]");
    }

    @Test
    void aFullDiskRefusesWritesUntilThereIsRoom() {
        write("1=a");
        freeBytes.set(1 << 20);
        assertThatThrownBy(() -> write("2=b"))
                .hasMessageContainingAll("is full", "data.min-free-space");
        assertThat(rows()).containsExactly("+I[1, a]");

        freeBytes.set(Long.MAX_VALUE);
        write("3=c");
        assertThat(rows()).containsExactly("+I[1, a]", "+I[3, c]");
    }

    @Test
    void aBucketThatNeedsTheRemoteTierToOpenWaitsForIt() throws IOException {
        write("1=a");
        snapshot();
        world.faults.goDown();
        restartWithout("");
        assertThatThrownBy(() -> write("2=b"))
                .hasMessageContainingAll("out of service", "the store is down");

        world.faults.recover();
        bucket.tidy().join();
        assertThat(rows()).containsExactly("+I[1, a]");
    }

    private void newBucket(long tableId) {
        table = world.createTable(tableId, WordTable.KEYED, Map.of());
        id = table.buckets(0).get(0);
        ledger = new Ledger();
        open();
    }

    /** Each batch gets a segment of its own. */
    private void open() {
        RemoteTier tier = world.lead(id);
        context =
                new BucketContext(
                        new Alone(),
                        new BucketContext.LogSettings(1, Durability.OS, Optional.empty(), false),
                        new DiskSpace(folder, 1 << 20, freeBytes::get),
                        new KvEngine(32 << 20, folder, Runnable::run),
                        new SnapshotFiles(tier.store(), folder.resolve("scratch")),
                        tier,
                        owners,
                        owners,
                        () -> {
                            Runnable hook = onNextAppend;
                            onNextAppend = () -> {};
                            hook.run();
                            return tier.clock().instant();
                        });
        bucket =
                new Bucket(
                        id,
                        table,
                        world.assignment(id),
                        folder.resolve("t" + table.id()),
                        () -> ledger.history(id),
                        world.remoteLog(id, tier),
                        context);
        bucket.settled().join();
    }

    private void restartWithout(String part) throws IOException {
        bucket.close(CLOSED).join();
        Disk.deleteTree(folder.resolve("t" + table.id()).resolve(part));
        open();
    }

    private void write(String... rows) {
        rowsSent += rows.length;
        bucket.write(batch(1, rowsSent, rows).bytes()).join();
    }

    /** Commits as the coordinator does, with one snapshot retained. */
    private void snapshot() throws IOException {
        SnapshotTaker.Committer committer =
                upload -> {
                    BucketHistory before = ledger.history(id);
                    ledger.apply(
                            new RetentionRules(ledger, 1)
                                    .add(
                                            id,
                                            upload.logOffset(),
                                            upload.rowCount(),
                                            upload.files()));
                    context.remote()
                            .janitor()
                            .delete(
                                    before.filesMissingFrom(ledger.history(id)).stream()
                                            .map(StoredSnapshot.File::key)
                                            .toList());
                    return CompletableFuture.completedFuture(
                            OptionalLong.of(ledger.history(id).newest().orElseThrow().id()));
                };
        new SnapshotTaker(context, world.faults.around(SnapshotTaker.Committer.class, committer))
                .take(bucket);
    }

    private List<String> rows() {
        ReadSnapshot all = new ReadSnapshot(id, 0, Optional.empty(), List.of(0, 1), 1 << 20);
        return WordTable.rows(
                KvReads.page(
                                bucket.store().join(),
                                TableDefinition.of(WordTable.KEYED, Map.of()),
                                all)
                        .payload());
    }

    private static String text(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
