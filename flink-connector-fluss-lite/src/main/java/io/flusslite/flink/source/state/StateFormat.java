package io.flusslite.flink.source.state;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import io.flusslite.common.table.TableInfo;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32C;

/** The stored form of the source's state: versioned JSON, then its CRC-32C, big-endian. */
public final class StateFormat {
    public static final int VERSION = 1;

    private static final String WHAT = "The fluss-lite source's saved state";

    private StateFormat() {}

    public static byte[] write(Record state) {
        byte[] json = Json.writeVersioned(state, VERSION);
        return ByteBuffer.allocate(json.length + Integer.BYTES)
                .put(json)
                .putInt(checksum(json, json.length))
                .array();
    }

    /**
     * Reads state, or says that it is damaged or newer.
     *
     * @param version the one that Flink stored beside the bytes
     */
    public static <T extends Record> T read(int version, byte[] bytes, Class<T> type) {
        int length = bytes.length - Integer.BYTES;
        // The checksum comes first, since another connector's version number means nothing here.
        if (!isIntact(bytes)) {
            throw FlussLiteException.of(
                    ErrorCode.CORRUPT,
                    "%s is corrupt, or another connector wrote it: its checksum does not match."
                            + " Restore another checkpoint or savepoint, or start without one.",
                    WHAT);
        }
        Json.requireVersion(version, VERSION, WHAT);
        try {
            return Json.readVersioned(Arrays.copyOf(bytes, length), type, VERSION, WHAT);
        } catch (FlussLiteException e) {
            throw e.asDamageTo(WHAT);
        }
    }

    /** Whether the bytes end in their checksum, whatever their version. */
    public static boolean isIntact(byte[] bytes) {
        int length = bytes.length - Integer.BYTES;
        return length > 0 && ByteBuffer.wrap(bytes).getInt(length) == checksum(bytes, length);
    }

    /** Throws unless state that was saved for {@code savedTableId} belongs to {@code table}. */
    public static void requireTable(long savedTableId, TableInfo table) {
        if (savedTableId != table.id()) {
            throw FlussLiteException.invalid(
                    "The saved state is of another table: it has table id %d, but %s has table id"
                            + " %d. The table was dropped and created again, or the job now reads"
                            + " a different one. Start the job without this state.",
                    savedTableId, table.path(), table.id());
        }
    }

    private static int checksum(byte[] bytes, int length) {
        CRC32C checksum = new CRC32C();
        checksum.update(bytes, 0, length);
        return (int) checksum.getValue();
    }
}
