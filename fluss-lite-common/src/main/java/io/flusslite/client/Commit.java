package io.flusslite.client;

import io.flusslite.client.transport.Futures;
import io.flusslite.client.transport.Reply;
import io.flusslite.client.transport.Transport;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.CatalogMessages;
import io.flusslite.common.protocol.TransactionMessages.EndTransaction;
import io.flusslite.common.protocol.TransactionMessages.Fate;
import io.flusslite.common.protocol.TransactionMessages.ReadStaged;
import io.flusslite.common.protocol.TransactionMessages.StagedPart;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/**
 * Moves a transaction's rows from the remote store to their buckets, and then notes that it is
 * done.
 *
 * <p>It may be repeated, also at the same time. Until the note is there, buckets drop the rows that
 * they have by their sequences. Parts are deleted only after it, so one that is missing without it
 * is lost.
 */
record Commit(Transport transport, Map<String, String> options, Transaction transaction) {
    private static final int PARTS_READ_AT_ONCE = 2;

    /** Two parts are on their way to the buckets while the next are read. */
    private static final long MAX_UNACKNOWLEDGED_WEIGHT = 16 << 20;

    void run() {
        Outbox outbox =
                new Outbox(
                                transport,
                                transaction.id().tableId(),
                                transaction.table(),
                                Optional.empty(),
                                options,
                                () -> {})
                        .droppingExpired();
        try {
            if (deliver(outbox)) {
                Futures.await(
                        transport.call(
                                Api.END_TRANSACTION,
                                new EndTransaction(transaction.id(), /* committed= */ true)));
            }
        } finally {
            outbox.end(FlussLiteException.invalid("The commit has ended."));
        }
    }

    /** False if another has finished it. */
    private boolean deliver(Outbox outbox) {
        List<Transaction.Part> parts = transaction.parts();
        Queue<CompletableFuture<Reply<StagedPart>>> reads = new ArrayDeque<>();
        int asked = 0;
        for (Transaction.Part part : parts) {
            while (asked < parts.size() && reads.size() < PARTS_READ_AT_ONCE) {
                ReadStaged next = new ReadStaged(transaction.id(), parts.get(asked++).name());
                reads.add(transport.exchange(Api.READ_STAGED, next, List.of()));
            }
            Reply<StagedPart> reply = Futures.await(reads.remove());
            if (reply.message().fate() == Fate.COMMITTED) {
                return false;
            } else if (reply.message().fate() == Fate.LOST) {
                // The table's drop takes its staged rows along, and is then the better reason.
                Futures.await(
                        transport.call(
                                Api.LIST_PARTITIONS,
                                new CatalogMessages.ListPartitions(transaction.id().tableId())));
                throw lost("are gone, as happens after the server's sink.staging.ttl");
            } else if (PartFormat.checksum(List.of(reply.payload())) != part.crc32c()) {
                throw lost("fail their checksum");
            }
            outbox.awaitWeightAtMost(MAX_UNACKNOWLEDGED_WEIGHT);
            outbox.send(PartFormat.read(reply.payload()));
        }
        outbox.awaitWeightAtMost(0);
        return true;
    }

    private FlussLiteException lost(String how) {
        return FlussLiteException.of(
                ErrorCode.STAGED_ROWS_LOST,
                "Cannot commit %d rows to %s: they were staged in the remote store, and %s. Restore a savepoint from before they were written, or put the objects back from a backup. To accept the loss, restore without the sink's state.",
                transaction.rows(),
                transaction.table(),
                how);
    }
}
