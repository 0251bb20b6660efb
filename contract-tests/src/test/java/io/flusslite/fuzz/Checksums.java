package io.flusslite.fuzz;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.json.SealedJson;
import io.flusslite.flink.source.state.StateFormat;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.zip.CRC32C;

/**
 * Makes checksums right again, which would otherwise keep every change from the code behind them.
 */
final class Checksums {
    /** Where {@link Batch} has its fields. */
    private static final int HEADER_CRC = 4;

    private static final int CHUNKS = 10;
    private static final int EXTENSION_LENGTH = 56;
    private static final int ENTRY_BYTES = 12;

    private static final int SEAL_BYTES = 10;

    /** Says where the next chunk lies. */
    interface Layout {
        long take(int columnId, int length);
    }

    private Checksums() {}

    /**
     * One batch. Its last chunk is made to end where the bytes do, so that it can grow and shrink.
     */
    static ByteBuffer repairBatch(byte[] bytes) {
        ByteBuffer batch = view(bytes);
        int header = headerLength(batch, 0);
        if (header > 0 && batch.getChar(CHUNKS) > 0) {
            int lengthField = Batch.FIXED_BYTES + Integer.BYTES;
            int left = bytes.length - header;
            for (int chunk = 1;
                    chunk < batch.getChar(CHUNKS);
                    chunk++, lengthField += ENTRY_BYTES) {
                left -= batch.getInt(lengthField);
            }
            batch.putInt(0, bytes.length).putInt(lengthField, left);
        }
        return ByteBuffer.wrap(repairLog(bytes));
    }

    /** Batches end to end, as far as their lengths lead. */
    static byte[] repairLog(byte[] bytes) {
        ByteBuffer log = view(bytes);
        for (long at = 0; at < bytes.length && headerLength(log, (int) at) > 0; ) {
            long[] next = {at + headerLength(log, (int) at)};
            repairHeader(bytes, (int) at, (id, length) -> (next[0] += length) - length);
            at += Math.max(Batch.FIXED_BYTES, log.getInt((int) at));
        }
        return bytes;
    }

    /** Repairs the header at a position, and returns its length; 0 if it is not all there. */
    static int repairHeader(byte[] bytes, int at, Layout chunks) {
        ByteBuffer all = view(bytes);
        int header = headerLength(all, at);
        if (header == 0) {
            return 0;
        }
        for (int chunk = 0; chunk < all.getChar(at + CHUNKS); chunk++) {
            int entry = at + Batch.FIXED_BYTES + chunk * ENTRY_BYTES;
            int length = all.getInt(entry + Integer.BYTES);
            long from = chunks.take(all.getInt(entry), length);
            if (from >= 0 && length >= 0 && from + length <= bytes.length) {
                all.putInt(entry + 2 * Integer.BYTES, crc(bytes, (int) from, length));
            }
        }
        int covered = HEADER_CRC + Integer.BYTES;
        all.putInt(at + HEADER_CRC, crc(bytes, at + covered, header - covered));
        return header;
    }

    /** As {@link SealedJson} has it. */
    static byte[] seal(byte[] json) {
        byte[] seal =
                "\n%08x\n".formatted(crc(json, 0, json.length)).getBytes(StandardCharsets.UTF_8);
        return ByteBuffer.allocate(json.length + SEAL_BYTES).put(json).put(seal).array();
    }

    static byte[] unseal(byte[] sealed) {
        return Arrays.copyOf(sealed, sealed.length - SEAL_BYTES);
    }

    /** As {@link StateFormat} has it. */
    static byte[] sealState(byte[] json) {
        return ByteBuffer.allocate(json.length + Integer.BYTES)
                .put(json)
                .putInt(crc(json, 0, json.length))
                .array();
    }

    private static int headerLength(ByteBuffer all, int at) {
        if (at > all.limit() - Batch.FIXED_BYTES) {
            return 0;
        }
        long length =
                Batch.FIXED_BYTES
                        + all.getChar(at + CHUNKS) * ENTRY_BYTES
                        + Integer.toUnsignedLong(all.getInt(at + EXTENSION_LENGTH));
        return at + length <= all.limit() ? (int) length : 0;
    }

    private static int crc(byte[] bytes, int from, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, from, length);
        return (int) crc.getValue();
    }

    private static ByteBuffer view(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
