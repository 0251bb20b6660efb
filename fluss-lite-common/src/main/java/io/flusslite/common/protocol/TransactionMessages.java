package io.flusslite.common.protocol;

import io.flusslite.common.error.FlussLiteException;
import java.time.Duration;
import java.util.UUID;

/**
 * Messages about rows that wait in the remote store for their commit. Any node answers. The rows
 * reach their buckets by ordinary writes, whose sequences make a repeated commit harmless.
 */
public final class TransactionMessages {
    /** A bucket remembers a transaction's writer for longer than this. */
    public static final Duration MAX_STAGING_TTL = Duration.ofDays(90);

    private TransactionMessages() {}

    /** Names a transaction. A writer numbers its own from 1, and they commit in that order. */
    public record TransactionId(long tableId, long writerId, long number) {
        public TransactionId {
            if (tableId < 0 || number < 1) {
                throw FlussLiteException.invalid(
                        "There is no transaction %d of table id %d.", number, tableId);
            }
        }
    }

    /** Stores the payload, durably. A repeat stores it again, under another name. */
    public record Stage(TransactionId transaction) {}

    /** The name of a part that is stored. */
    public record Staged(UUID part) {}

    /** Asks for a part. */
    public record ReadStaged(TransactionId transaction, UUID part) {}

    /** What became of a part. */
    public enum Fate {
        /** It is the answer's payload. */
        STAGED,
        /** Its whole transaction is in the table. */
        COMMITTED,
        /** It has expired or was deleted, and was not committed. */
        LOST
    }

    /** The answer to {@link ReadStaged}. */
    public record StagedPart(Fate fate) {}

    /** Deletes a transaction's parts. If it is {@code committed}, that is noted first, for good. */
    public record EndTransaction(TransactionId transaction, boolean committed) {}
}
