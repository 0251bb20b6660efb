package io.flusslite.client;

import io.flusslite.common.json.Json;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/**
 * A part of a transaction, which only clients read. Its checksum is in the {@link Transaction}.
 *
 * <pre>int32, big-endian: length of the directory | the directory, as versioned JSON | the batches
 * </pre>
 */
final class PartFormat {
    private static final int VERSION = 1;

    record Directory(List<Entry> batches) {}

    record Entry(List<String> partition, int bucket, int bytes, int rows, long weight) {}

    private PartFormat() {}

    static List<byte[]> write(List<SealedBatch> batches) {
        byte[] directory =
                Json.writeVersioned(
                        new Directory(
                                batches.stream()
                                        .map(
                                                batch ->
                                                        new Entry(
                                                                batch.lane().partition(),
                                                                batch.lane().bucket(),
                                                                batch.bytes().length,
                                                                batch.rows(),
                                                                batch.weight()))
                                        .toList()),
                        VERSION);
        return Stream.concat(
                        Stream.of(
                                ByteBuffer.allocate(Integer.BYTES).putInt(directory.length).array(),
                                directory),
                        batches.stream().map(SealedBatch::bytes))
                .toList();
    }

    static List<SealedBatch> read(byte[] part) {
        ByteBuffer bytes = ByteBuffer.wrap(part);
        Directory directory =
                Json.readVersioned(
                        take(bytes, bytes.getInt()), Directory.class, VERSION, "A staged part");
        List<SealedBatch> batches = new ArrayList<>();
        for (Entry entry : directory.batches()) {
            batches.add(
                    new SealedBatch(
                            new Lane(entry.partition(), entry.bucket()),
                            take(bytes, entry.bytes()),
                            entry.rows(),
                            entry.weight()));
        }
        return batches;
    }

    static int checksum(List<byte[]> pieces) {
        CRC32C checksum = new CRC32C();
        pieces.forEach(checksum::update);
        return (int) checksum.getValue();
    }

    private static byte[] take(ByteBuffer bytes, int length) {
        byte[] taken = new byte[length];
        bytes.get(taken);
        return taken;
    }
}
