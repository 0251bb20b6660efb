package io.flusslite.common.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.CRC32C;

/**
 * A versioned record with a checksum: its JSON, and then its CRC-32C in hex on a line of its own.
 */
public final class SealedJson {
    private static final int SEAL_BYTES = 10;

    private SealedJson() {}

    public static byte[] write(Record value, int version) {
        byte[] json = Json.writeVersioned(value, version);
        return ByteBuffer.allocate(json.length + SEAL_BYTES).put(json).put(seal(json)).array();
    }

    /** Throws CORRUPT for damage, and INCOMPATIBLE for a version above {@code newest}. */
    public static <T> T read(byte[] bytes, Class<T> type, int newest, String what) {
        byte[] json = Arrays.copyOf(bytes, Math.max(0, bytes.length - SEAL_BYTES));
        if (!Arrays.equals(seal(json), Arrays.copyOfRange(bytes, json.length, bytes.length))) {
            throw FlussLiteException.of(ErrorCode.CORRUPT, "%s fails its checksum.", what);
        }
        return Json.readVersioned(json, type, newest, what);
    }

    public static <T> T read(Path file, Class<T> type, int newest) throws IOException {
        return read(Files.readAllBytes(file), type, newest, file.toString());
    }

    private static byte[] seal(byte[] json) {
        CRC32C crc = new CRC32C();
        crc.update(json);
        return "\n%08x\n".formatted(crc.getValue()).getBytes(UTF_8);
    }
}
