package io.flusslite.server.tiering;

import static java.util.Objects.requireNonNull;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.protocol.Empty;
import io.flusslite.common.protocol.TransactionMessages;
import io.flusslite.common.protocol.TransactionMessages.EndTransaction;
import io.flusslite.common.protocol.TransactionMessages.Fate;
import io.flusslite.common.protocol.TransactionMessages.ReadStaged;
import io.flusslite.common.protocol.TransactionMessages.Stage;
import io.flusslite.common.protocol.TransactionMessages.Staged;
import io.flusslite.common.protocol.TransactionMessages.StagedPart;
import io.flusslite.common.protocol.TransactionMessages.TransactionId;
import io.flusslite.common.segment.ByteRanges;
import io.flusslite.server.disk.Heap;
import io.flusslite.server.remote.RemoteStore;
import io.flusslite.server.response.Response;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.zip.CRC32C;

/**
 * The parts of transactions that await their commit, and each writer's note of its last commit.
 *
 * <pre>
 * staged/TABLE/WRITER/NUMBER/PART      until the commit, the abort or the TTL
 * staged/TABLE/WRITER/committed-NUMBER until the next, so that any savepoint can tell
 * </pre>
 *
 * It keeps nothing in memory, so any node can answer. Every method blocks on the remote store.
 */
public record StagedRows(RemoteStore store, Janitor janitor, Duration ttl, InstantSource clock) {
    /** Of other leaders' runs, which no budget counts. */
    private static final int MAX_SKIPPED_BYTES = Heap.scaled(8 << 20);

    private static final Pattern PART = Pattern.compile("staged/\\d+/\\p{XDigit}+/\\d+/[^/]+");
    private static final String NOTE = "/committed-";
    private static final byte[] NOTE_VERSION = {1};

    public Staged stage(Stage request, ByteBuffer payload) throws IOException {
        byte[] content = new byte[payload.remaining()];
        payload.get(content);
        UUID part = UUID.randomUUID();
        store.write(folder(request.transaction()) + "/" + part, content);
        return new Staged(part);
    }

    /**
     * A part is deleted only after its note is written, so the note is looked for last. It is
     * looked for even if the part is there, which may have outlasted the buckets' memory of its
     * writer.
     */
    public Response<StagedPart> read(ReadStaged request) throws IOException {
        Optional<byte[]> content;
        try {
            content =
                    Optional.of(
                            store.read(
                                    folder(request.transaction()) + "/" + request.part(),
                                    0,
                                    request.bytes()));
        } catch (NoSuchFileException | EOFException gone) {
            content = Optional.empty();
        }
        if (isCommitted(request.transaction())) {
            return Response.of(new StagedPart(Fate.COMMITTED));
        }
        return content.map(
                        bytes ->
                                new Response<>(
                                        new StagedPart(Fate.STAGED),
                                        List.of(ByteBuffer.wrap(bytes))))
                .orElseGet(() -> Response.of(new StagedPart(Fate.LOST)));
    }

    /** The batches that each list of runs refers to, verified. */
    public List<ByteBuffer> read(
            TransactionId transaction, List<List<TransactionMessages.StagedRun>> shares)
            throws IOException {
        Map<UUID, List<TransactionMessages.StagedRun>> byPart =
                shares.stream()
                        .flatMap(List::stream)
                        .collect(Collectors.groupingBy(TransactionMessages.StagedRun::part));
        Map<TransactionMessages.StagedRun, ByteBuffer> batches = new HashMap<>();
        for (var part : byPart.entrySet()) {
            load(folder(transaction) + "/" + part.getKey(), part.getValue(), batches);
        }
        return shares.stream()
                .map(
                        runs ->
                                join(
                                        runs.stream()
                                                .map(
                                                        run ->
                                                                requireNonNull(batches.get(run))
                                                                        .duplicate())
                                                .toList()))
                .toList();
    }

    public Empty end(EndTransaction request) throws IOException {
        TransactionId transaction = request.transaction();
        // Writing a note again would take it away for a moment.
        if (request.committed() && !isCommitted(transaction)) {
            store.write(note(transaction, transaction.number()), NOTE_VERSION);
            janitor.delete(List.of(note(transaction, transaction.number() - 1)));
        }
        janitor.persist("staged rows", () -> janitor.deleteAll(List.of(folder(transaction))));
        return new Empty();
    }

    /** Whether an object is a part that has waited for longer than the TTL. */
    boolean isExpired(RemoteStore.Listed object) {
        return PART.matcher(object.key()).matches()
                && object.modifiedAtMillis() < clock.millis() - ttl.toMillis();
    }

    /** A later note says so too. It is written before the earlier one goes. */
    private boolean isCommitted(TransactionId transaction) throws IOException {
        return store.list(note(transaction, transaction.number() - 1), 1).stream()
                .anyMatch(next -> next.key().startsWith(writer(transaction) + NOTE));
    }

    /** Other leaders' runs may lie between these. They are let go, so that only the rows count. */
    private void load(
            String key,
            List<TransactionMessages.StagedRun> runs,
            Map<TransactionMessages.StagedRun, ByteBuffer> into)
            throws IOException {
        ByteRanges ranges =
                new ByteRanges(
                        (position, length) -> store.read(key, position, length), MAX_SKIPPED_BYTES);
        try {
            ranges.load(runs.stream().map(StagedRows::range).toList());
        } catch (NoSuchFileException | EOFException e) {
            throw TransactionMessages.gone();
        }
        boolean hasGaps =
                ranges.bytes()
                        > runs.stream().mapToLong(TransactionMessages.StagedRun::bytes).sum();
        for (TransactionMessages.StagedRun run : runs) {
            ByteBuffer bytes = verified(run, ranges.get(range(run)));
            into.put(run, hasGaps ? ByteBuffer.allocate(run.bytes()).put(bytes).flip() : bytes);
        }
    }

    private static Batch.Range range(TransactionMessages.StagedRun run) {
        return new Batch.Range(run.position(), run.bytes());
    }

    private static ByteBuffer verified(TransactionMessages.StagedRun run, ByteBuffer bytes) {
        CRC32C checksum = new CRC32C();
        checksum.update(bytes.duplicate());
        if ((int) checksum.getValue() != run.crc32c()) {
            throw TransactionMessages.damaged();
        }
        return bytes;
    }

    private static ByteBuffer join(List<ByteBuffer> runs) {
        if (runs.size() == 1) {
            return runs.get(0);
        }
        ByteBuffer all = ByteBuffer.allocate(runs.stream().mapToInt(ByteBuffer::remaining).sum());
        runs.forEach(all::put);
        return all.flip();
    }

    private static String writer(TransactionId transaction) {
        return RemoteKeys.staged(transaction.tableId())
                + "/"
                + Long.toHexString(transaction.writerId());
    }

    private static String folder(TransactionId transaction) {
        return writer(transaction) + "/" + transaction.number();
    }

    /** Padded, so that notes sort by their numbers. */
    private static String note(TransactionId transaction, long number) {
        return writer(transaction) + NOTE + String.format(Locale.ROOT, "%019d", number);
    }
}
