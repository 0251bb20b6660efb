package io.flusslite.client;

import io.flusslite.client.transport.Futures;
import io.flusslite.client.transport.Reply;
import io.flusslite.client.transport.Transport;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.CatalogMessages;
import io.flusslite.common.protocol.TransactionMessages;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Has the buckets' leaders append a transaction's rows, and then notes that it is done. The rows do
 * not pass through the client: it reads each part's directory, and sends references.
 *
 * <p>It may be repeated, also at the same time. Until the note is there, buckets drop the rows that
 * they have by their sequences. Parts are deleted only after it, so one that is missing without it
 * is lost.
 */
record Commit(Transport transport, Map<String, String> options, Transaction transaction) {
    /** The leaders are at work on two parts while the directory of a third is read. */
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
                        .committing(transaction.id());
        try {
            if (deliver(outbox)) {
                Futures.await(
                        transport.call(
                                Api.END_TRANSACTION,
                                new TransactionMessages.EndTransaction(
                                        transaction.id(), /* committed= */ true)));
            }
        } catch (FlussLiteException e) {
            if (e.code() != ErrorCode.STAGED_ROWS_LOST) {
                throw e;
            }
            if (directory(transaction.parts().get(0)).message().fate()
                    != TransactionMessages.Fate.COMMITTED) {
                throw explainLoss(e);
            }
        } finally {
            outbox.end(FlussLiteException.invalid("The commit has ended."));
        }
    }

    /** False if another has finished it. */
    private boolean deliver(Outbox outbox) {
        for (Transaction.Part part : transaction.parts()) {
            Reply<TransactionMessages.StagedPart> reply = directory(part);
            if (reply.message().fate() == TransactionMessages.Fate.COMMITTED) {
                return false;
            } else if (reply.message().fate() == TransactionMessages.Fate.LOST) {
                throw TransactionMessages.gone();
            } else if (PartFormat.checksum(List.of(reply.payload())) != part.crc32c()) {
                throw TransactionMessages.damaged();
            }
            outbox.awaitWeightAtMost(MAX_UNACKNOWLEDGED_WEIGHT);
            outbox.send(PartFormat.references(part.name(), reply.payload()));
        }
        outbox.awaitWeightAtMost(0);
        return true;
    }

    private Reply<TransactionMessages.StagedPart> directory(Transaction.Part part) {
        var request =
                new TransactionMessages.ReadStaged(
                        transaction.id(), part.name(), part.directoryBytes());
        return Futures.await(transport.exchange(Api.READ_STAGED, request, List.of()));
    }

    private FlussLiteException explainLoss(FlussLiteException loss) {
        // The table's drop takes its staged rows along, and is then the better reason.
        Futures.await(
                transport.call(
                        Api.LIST_PARTITIONS,
                        new CatalogMessages.ListPartitions(transaction.id().tableId())));
        return FlussLiteException.of(
                ErrorCode.STAGED_ROWS_LOST,
                "Cannot commit %d rows to %s. %s Restore a savepoint from before they were written, or put the objects back from a backup. To accept the loss, restore without the sink's state.",
                transaction.rows(),
                transaction.table(),
                loss.getMessage());
    }
}
