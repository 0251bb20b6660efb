package io.flusslite.server.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.Transaction;
import io.flusslite.client.TransactionWriter;
import io.flusslite.common.batch.Batch;
import io.flusslite.common.column.BytesVector;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.LongVector;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.protocol.TierMessages;
import io.flusslite.common.protocol.TransactionMessages;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.type.Limits;
import io.flusslite.server.WordTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TransactionsTest {
    @TempDir Path folder;

    @Test
    void rowsShowOnceAtTheCommitHoweverOftenItIsRepeated() throws Exception {
        Transaction first;
        Transaction second;
        try (TestNode node = new TestNode(folder)) {
            node.create(WordTable.PLAIN);
            TransactionWriter writer = node.client().newTransactionWriter(node.table());
            first = prepare(writer, 3);
            second = prepare(writer, 4);
            assertThat(writer.prepare()).isEmpty();
            node.write(0, 1, "of another writer");
            assertThat(node.bounds().endOffset()).isEqualTo(1);

            node.client().commit(first);
            node.client().commit(first);
            assertThat(node.bounds().endOffset()).isEqualTo(4);
        }
        try (TestNode node = new TestNode(folder)) {
            Transaction saved = Transaction.fromBytes(second.toBytes());
            Stream.of(first, saved, first, saved).forEach(node.client()::commit);

            assertThat(
                            node.client()
                                    .admin()
                                    .rowCounts(
                                            node.client().admin().table(first.table()).buckets(0)))
                    .containsExactly(8L);
            TestNode.eventually(
                    () ->
                            assertThat(staged())
                                    .singleElement()
                                    .asString()
                                    .endsWith("committed-0000000000000000002"));
        }
    }

    @Test
    void aCommitThatWasCutShortGoesOnWhereItStopped() throws Exception {
        try (TestNode node = new TestNode(folder);
                FlussLiteClient small = withSmallParts(node)) {
            node.create(WordTable.PLAIN);
            Transaction whole = prepare(small.newTransactionWriter(node.table()), 50_000);
            assertThat(whole.parts()).hasSizeGreaterThan(2);
            List<Transaction.Part> parts = new ArrayList<>(whole.parts());
            parts.set(parts.size() - 1, new Transaction.Part(UUID.randomUUID(), 1, 0));

            assertThatThrownBy(
                            () ->
                                    small.commit(
                                            new Transaction(
                                                    whole.id(),
                                                    whole.table(),
                                                    whole.rows(),
                                                    parts)))
                    .hasMessageContaining("are gone");
            TestNode.eventually(() -> assertThat(node.bounds().endOffset()).isPositive());
            small.commit(whole);

            assertThat(node.bounds().endOffset()).isEqualTo(50_000);
        }
    }

    @Test
    void whatIsAbortedGoesAtOnceAndWhatIsAbandonedAfterItsTtl() throws Exception {
        try (TestNode node =
                new TestNode(folder, "sink.staging.ttl=1h", "remote.log.delete-delay=0s")) {
            node.create(WordTable.PLAIN);
            TransactionWriter writer = node.client().newTransactionWriter(node.table());
            node.client().commit(prepare(writer, 1));
            Transaction abandoned = prepare(writer, 2);
            write(writer, 3);
            writer.flush();
            writer.abort();
            TestNode.eventually(() -> assertThat(staged()).hasSize(2));

            assertThat(sweep(node)).isEmpty();
            for (Path object : staged()) {
                Files.setLastModifiedTime(
                        object, FileTime.from(Instant.now().minus(Duration.ofDays(400))));
            }
            assertThat(sweep(node)).hasSize(1);

            TestNode.eventually(() -> assertThat(staged()).hasSize(1));
            assertThatThrownBy(() -> node.client().commit(abandoned))
                    .hasMessageContainingAll("Cannot commit 2 rows", "sink.staging.ttl");
            node.client().admin().dropTable(node.table().path());
            TestNode.eventually(() -> assertThat(staged()).isEmpty());
            assertThatThrownBy(() -> node.client().commit(abandoned))
                    .isInstanceOfSatisfying(
                            FlussLiteException.class,
                            e -> assertThat(e.code()).isEqualTo(ErrorCode.TABLE_NOT_FOUND));
        }
    }

    @Test
    void aRowPastItsPartitionsRetentionDoesNotHoldUpTheRest() {
        try (TestNode node = new TestNode(folder)) {
            Map<String, String> daily = Map.of("table.auto-partition.enabled", "true");
            TableInfo table =
                    node.client()
                            .admin()
                            .createTable(
                                    new TablePath("fluss", "days"),
                                    new TableDefinition(
                                            WordTable.PLAIN,
                                            List.of("word"),
                                            daily,
                                            Optional.empty(),
                                            Map.of()));
            TransactionWriter writer = node.client().newTransactionWriter(table);
            Stream.of("19990101", "29990101").forEach(day -> write(writer, 2, day));

            node.client().commit(writer.prepare().orElseThrow());

            assertThat(node.client().admin().partitions(table))
                    .filteredOn(
                            partition ->
                                    node.client()
                                            .admin()
                                            .rowCounts(table.buckets(partition.id()))
                                            .equals(List.of(2L)))
                    .map(Partition::values)
                    .containsExactly(List.of("29990101"));
        }
    }

    @Test
    void aDamagedPartIsNotCommitted() throws Exception {
        try (TestNode node = new TestNode(folder)) {
            node.create(WordTable.PLAIN);
            Transaction transaction = prepare(node.client().newTransactionWriter(node.table()), 2);
            byte[] sound = Files.readAllBytes(staged().get(0));
            for (int position : List.of(0, sound.length - 1)) { // In the directory, and in a run.
                byte[] damaged = sound.clone();
                damaged[position] ^= 1;
                Files.write(staged().get(0), damaged);
                assertThatThrownBy(() -> node.client().commit(transaction))
                        .hasMessageContainingAll("Cannot commit 2 rows", "fail their checksum");
            }
            Files.write(staged().get(0), Arrays.copyOf(sound, sound.length - 1));
            assertThatThrownBy(() -> node.client().commit(transaction))
                    .hasMessageContaining("are gone");
            assertThat(node.bounds().endOffset()).isZero();
        }
    }

    /** As for a leader that has few of a table's buckets, and was away for some parts. */
    @Test
    void whatLiesBetweenALeadersRunsDoesNotCountTowardsItsLimit() throws IOException {
        try (TestNode node = new TestNode(folder)) {
            var transaction =
                    new TransactionMessages.TransactionId(node.create(WordTable.PLAIN).id(), 7, 1);
            List<byte[]> references = new ArrayList<>();
            int sequence = 1;
            for (int i = 0; i < 2; i++) {
                UUID part =
                        node.exchange(
                                        Api.STAGE,
                                        new TransactionMessages.Stage(transaction),
                                        List.of(new byte[1]))
                                .message()
                                .part();
                Path file =
                        staged().stream()
                                .filter(found -> found.endsWith(part.toString()))
                                .findAny()
                                .orElseThrow();
                try (FileChannel sparse = FileChannel.open(file, StandardOpenOption.WRITE)) {
                    for (int position : List.of(0, 1_000, Limits.MAX_FRAME_BYTES / 2)) {
                        Batch batch = WordTable.batch(7, sequence, sequence++ + "=oak");
                        CRC32C checksum = new CRC32C();
                        checksum.update(batch.bytes());
                        sparse.write(batch.bytes(), position);
                        references.add(
                                new TransactionMessages.StagedRun(
                                                part,
                                                position,
                                                batch.length(),
                                                (int) checksum.getValue())
                                        .encode());
                    }
                }
            }
            var share =
                    new DataMessages.BucketBytes(
                            node.bucket(), references.size() * references.get(0).length);
            var write = new DataMessages.Write(List.of(share), Optional.of(transaction));
            assertThat(node.exchange(Api.WRITE, write, references).message().failures()).isEmpty();
            assertThat(node.scan(0, "id"))
                    .containsExactly("+I[1]", "+I[2]", "+I[3]", "+I[4]", "+I[5]", "+I[6]");
        }
    }

    @Test
    void aWriterWhoseRowsCannotBeStagedFailsForGood() {
        try (TestNode node = new TestNode(folder)) {
            node.create(WordTable.PLAIN);
            TransactionWriter writer = node.client().newTransactionWriter(node.table());
            node.remote().goDown();

            assertThatThrownBy(() -> prepare(writer, 1))
                    .hasMessageContaining("Cannot stage rows for fluss.words");
            node.remote().recover();
            assertThatThrownBy(writer::prepare).hasMessageContaining("Cannot stage rows");
            assertThat(writer.failure()).isCompleted();
        }
    }

    private static FlussLiteClient withSmallParts(TestNode node) {
        return FlussLiteClient.connect(
                Map.of(
                        "bootstrap.servers",
                        node.address(),
                        "client.writer.buffer.memory-size",
                        "1mb"));
    }

    private static List<TierMessages.Orphan> sweep(TestNode node) {
        return node.client().call(Api.SWEEP, new TierMessages.Sweep("", false)).join().orphans();
    }

    private static Transaction prepare(TransactionWriter writer, int rows) {
        write(writer, rows);
        return writer.prepare().orElseThrow();
    }

    private static void write(TransactionWriter writer, int rows) {
        write(writer, rows, "word");
    }

    private static void write(TransactionWriter writer, int rows, String word) {
        for (int id = 0; id < rows; id++) {
            writer.write(
                    ChangeKind.INSERT,
                    id,
                    (value, into) -> {
                        ((LongVector) into.column(0)).append(value);
                        ((BytesVector) into.column(1)).append(word.getBytes(UTF_8));
                    });
        }
    }

    /** A walk that meets a deletion begins again. */
    private List<Path> staged() throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(
                            file ->
                                    file.toString().contains("/staged/")
                                            && Files.isRegularFile(file))
                    .toList();
        } catch (UncheckedIOException deletedMeanwhile) {
            return staged();
        }
    }
}
