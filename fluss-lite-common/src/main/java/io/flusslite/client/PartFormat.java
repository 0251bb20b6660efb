package io.flusslite.client;

import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.TransactionMessages;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.zip.CRC32C;

/**
 * A part of a transaction. Clients read its directory, and the buckets' leaders its runs.
 *
 * <pre>the directory, as versioned JSON | for each lane, its batches as one run</pre>
 *
 * The {@link Transaction} has the directory's length and checksum, and the directory each run's.
 */
final class PartFormat {
    private static final int VERSION = 1;

    record Directory(List<Run> runs) {}

    record Run(List<String> partition, int bucket, int bytes, int crc32c, int rows, long weight) {}

    private PartFormat() {}

    /** The first piece is the directory. */
    static List<byte[]> write(List<SealedBatch> batches) {
        List<Run> runs = new ArrayList<>();
        List<byte[]> pieces = new ArrayList<>();
        batches.stream()
                .collect(
                        Collectors.groupingBy(
                                SealedBatch::lane, LinkedHashMap::new, Collectors.toList()))
                .forEach(
                        (lane, own) -> {
                            List<byte[]> bytes = own.stream().map(SealedBatch::bytes).toList();
                            pieces.addAll(bytes);
                            runs.add(
                                    new Run(
                                            lane.partition(),
                                            lane.bucket(),
                                            bytes.stream().mapToInt(batch -> batch.length).sum(),
                                            checksum(bytes),
                                            own.stream().mapToInt(SealedBatch::rows).sum(),
                                            own.stream().mapToLong(SealedBatch::weight).sum()));
                        });
        pieces.add(0, Json.writeVersioned(new Directory(runs), VERSION));
        return pieces;
    }

    /** Each run as a batch whose bytes are a {@link TransactionMessages.StagedRun}. */
    static List<SealedBatch> references(UUID part, byte[] directory) {
        List<SealedBatch> references = new ArrayList<>();
        int position = directory.length;
        for (Run run :
                Json.readVersioned(directory, Directory.class, VERSION, "A staged part").runs()) {
            byte[] reference =
                    new TransactionMessages.StagedRun(part, position, run.bytes(), run.crc32c())
                            .encode();
            references.add(
                    new SealedBatch(
                            new Lane(run.partition(), run.bucket()),
                            reference,
                            run.rows(),
                            run.weight()));
            position += run.bytes();
        }
        return references;
    }

    static int checksum(List<byte[]> pieces) {
        CRC32C checksum = new CRC32C();
        pieces.forEach(checksum::update);
        return (int) checksum.getValue();
    }
}
