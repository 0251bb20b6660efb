package io.flusslite.common.protocol;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.type.Limits;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * Messages about rows that wait in the remote store for their commit. Any node answers. The rows
 * reach their buckets by writes that refer to them, whose sequences make a repeated commit
 * harmless.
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

    /** Asks for the first bytes of a part. */
    public record ReadStaged(TransactionId transaction, UUID part, int bytes) {
        public ReadStaged {
            requireRange(0, bytes);
        }
    }

    /** Whole batches of one bucket within a part. In a payload it is these fields, big-endian. */
    public record StagedRun(UUID part, int position, int bytes, int crc32c) {
        private static final int BYTES = 2 * Long.BYTES + 3 * Integer.BYTES;

        public StagedRun {
            requireRange(position, bytes);
        }

        public byte[] encode() {
            return ByteBuffer.allocate(BYTES)
                    .putLong(part.getMostSignificantBits())
                    .putLong(part.getLeastSignificantBits())
                    .putInt(position)
                    .putInt(bytes)
                    .putInt(crc32c)
                    .array();
        }

        public static List<StagedRun> decodeAll(ByteBuffer payload) {
            if (payload.remaining() % BYTES != 0) {
                throw FlussLiteException.invalid("A reference to staged rows is cut short.");
            }
            List<StagedRun> runs = new ArrayList<>();
            while (payload.hasRemaining()) {
                runs.add(
                        new StagedRun(
                                new UUID(payload.getLong(), payload.getLong()),
                                payload.getInt(),
                                payload.getInt(),
                                payload.getInt()));
            }
            return runs;
        }
    }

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

    public static FlussLiteException gone() {
        return new FlussLiteException(
                ErrorCode.STAGED_ROWS_LOST,
                "The rows were staged in the remote store and are gone, as happens after the server's sink.staging.ttl.");
    }

    public static FlussLiteException damaged() {
        return new FlussLiteException(
                ErrorCode.STAGED_ROWS_LOST,
                "The rows were staged in the remote store and fail their checksum.");
    }

    private static void requireRange(int position, int bytes) {
        if (position < 0 || bytes < 1 || (long) position + bytes > Limits.MAX_FRAME_BYTES) {
            throw FlussLiteException.invalid("No part has %d bytes at %d.", bytes, position);
        }
    }
}
