package io.flusslite.server.tiering;

import io.flusslite.common.batch.BatchFilter;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.SealedJson;
import io.flusslite.common.manifest.Manifest;
import io.flusslite.common.manifest.RemoteSegment;
import io.flusslite.common.segment.LogSlice;
import io.flusslite.common.segment.RemoteLogReader;
import io.flusslite.common.segment.SegmentKeys;
import io.flusslite.common.table.BucketId;
import io.flusslite.server.disk.Findings;
import io.flusslite.server.log.BucketState;
import io.flusslite.server.metastore.ManifestPointers;
import io.flusslite.server.retention.BucketHistory;
import io.flusslite.server.retention.StoredSnapshot;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/**
 * Verifies what a bucket has in the remote store. It reads every object anew, past any cache.
 *
 * @param onDamage is told the key of each damaged file of a snapshot, so that no later one shares
 *     it
 */
public record RemoteCheck(
        RemoteTier tier, BucketId bucket, Findings findings, Consumer<String> onDamage) {
    private static final int READ_BYTES = 4 << 20;

    public void run(Optional<ManifestPointers.Current> pointer, BucketHistory history) {
        List<RemoteSegment> segments = new ArrayList<>();
        pointer.ifPresent(
                current -> findings.check(() -> manifest(current.pointer(), history, segments)));
        RemoteLogReader reader = new RemoteLogReader(tier.store());
        for (RemoteSegment segment : segments) {
            findings.check(() -> batches(reader, segment));
            findings.check(() -> state(segment));
        }
        history.files().distinct().forEach(file -> findings.check(() -> snapshotFile(file)));
    }

    private long manifest(
            ManifestPointers.Pointer pointer, BucketHistory history, List<RemoteSegment> segments)
            throws IOException {
        Manifest manifest = tier.loadManifest(pointer);
        segments.addAll(manifest.segments());
        for (Manifest.Gap gap : manifest.gaps()) {
            if (gap.endOffset() > history.logStart()) {
                findings.problem(
                        "The remote log lacks the offsets from %d to %d. Readers that need them fail.",
                        gap.startOffset(), gap.endOffset());
            }
        }
        return 0;
    }

    /** The whole object, also where readers may see only a part. */
    private long batches(RemoteLogReader reader, RemoteSegment segment) throws IOException {
        List<RemoteSegment> whole =
                List.of(
                        RemoteSegment.whole(
                                segment.id(),
                                segment.startOffset(),
                                segment.endOffset(),
                                segment.maxTimestamp(),
                                segment.sizeInBytes()));
        long bytes = 0;
        for (long offset = segment.startOffset(); offset < segment.endOffset(); ) {
            LogSlice slice =
                    reader.read(
                            RemoteKeys.log(bucket),
                            whole,
                            offset,
                            Optional.empty(),
                            BatchFilter.NONE,
                            1);
            bytes += slice.bytes();
            offset = slice.endOffset();
        }
        return bytes;
    }

    private long state(RemoteSegment segment) throws IOException {
        String key = new SegmentKeys(RemoteKeys.log(bucket), segment.id()).state();
        byte[] stored = tier.store().read(key);
        String what = "The remote object " + tier.store().locate(key);
        SealedJson.read(stored, BucketState.Saved.class, BucketState.VERSION, what);
        return stored.length;
    }

    private long snapshotFile(StoredSnapshot.File file) throws IOException {
        CRC32C checksum = new CRC32C();
        try {
            for (long position = 0; position < file.bytes(); position += READ_BYTES) {
                int length = (int) Math.min(READ_BYTES, file.bytes() - position);
                checksum.update(tier.store().read(file.key(), position, length));
            }
        } catch (NoSuchFileException e) {
            throw damaged(file, "is missing");
        } catch (EOFException e) {
            throw damaged(file, "is cut short");
        }
        if ((int) checksum.getValue() != file.crc32c()) {
            throw damaged(file, "fails its checksum");
        }
        return file.bytes();
    }

    private FlussLiteException damaged(StoredSnapshot.File file, String how) {
        onDamage.accept(file.key());
        return FlussLiteException.of(
                ErrorCode.CORRUPT,
                "The remote object %s, of a snapshot, %s. Restore it from a backup, or wait for the next snapshot.",
                tier.store().locate(file.key()),
                how);
    }
}
