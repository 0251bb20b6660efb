package io.flusslite.server.disk;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.CRC32C;

/** A small file that holds a versioned record: its JSON, a line break, and the JSON's CRC-32C. */
public final class SealedJson {
    private static final int SEAL_BYTES = 10;

    private SealedJson() {}

    public static byte[] encode(Record value, int version) {
        byte[] json = Json.writeVersioned(value, version);
        return ByteBuffer.allocate(json.length + SEAL_BYTES).put(json).put(seal(json)).array();
    }

    /**
     * Throws CORRUPT if the file is damaged, and INCOMPATIBLE if it is newer than {@code newest}.
     */
    public static <T> T read(Path file, Class<T> type, int newest) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        byte[] json = Arrays.copyOf(bytes, Math.max(0, bytes.length - SEAL_BYTES));
        if (!Arrays.equals(seal(json), Arrays.copyOfRange(bytes, json.length, bytes.length))) {
            throw FlussLiteException.of(ErrorCode.CORRUPT, "%s fails its checksum.", file);
        }
        return Json.readVersioned(json, type, newest, file.toString());
    }

    private static byte[] seal(byte[] json) {
        CRC32C crc = new CRC32C();
        crc.update(json);
        return "\n%08x\n".formatted(crc.getValue()).getBytes(UTF_8);
    }
}
