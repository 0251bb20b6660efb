package io.flusslite.common.manifest;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** A manifest's stored form: Apache Fluss's version 1 JSON, field for field. */
public final class ManifestJson {
    private static final int VERSION = 1;

    /** The format's way to say that nothing was ever copied. */
    private static final OptionalLong NEVER_COPIED = OptionalLong.of(-1);

    /** The highest offset is left out when it is the end offset. */
    record Stored(
            String database,
            String table,
            Optional<String> partitionName,
            long tableId,
            OptionalLong partitionId,
            int bucketId,
            OptionalLong highestCopiedEndOffset,
            List<StoredSegment> remoteLogSegments) {}

    /** A logical bound is left out when it is the physical one. */
    record StoredSegment(
            String segmentId,
            long startOffset,
            long endOffset,
            OptionalLong logicalStartOffset,
            OptionalLong logicalEndOffset,
            long maxTimestamp,
            long sizeInBytes) {

        static StoredSegment of(RemoteSegment segment) {
            return new StoredSegment(
                    segment.id(),
                    segment.startOffset(),
                    segment.endOffset(),
                    unless(segment.startOffset(), segment.logicalStartOffset()),
                    unless(segment.endOffset(), segment.logicalEndOffset()),
                    segment.maxTimestamp(),
                    segment.sizeInBytes());
        }

        RemoteSegment toSegment() {
            return new RemoteSegment(
                    segmentId,
                    startOffset,
                    endOffset,
                    logicalStartOffset.orElse(startOffset),
                    logicalEndOffset.orElse(endOffset),
                    maxTimestamp,
                    sizeInBytes);
        }

        private static OptionalLong unless(long implied, long value) {
            return value == implied ? OptionalLong.empty() : OptionalLong.of(value);
        }
    }

    private ManifestJson() {}

    public static byte[] write(Manifest manifest) {
        ManifestOwner owner = manifest.owner();
        OptionalLong highest = manifest.highestCopiedEndOffset();
        return Json.writeVersioned(
                new Stored(
                        owner.database(),
                        owner.table(),
                        owner.partitionName(),
                        owner.tableId(),
                        owner.partitionId(),
                        owner.bucket(),
                        highest.equals(manifest.endOffset()) ? OptionalLong.empty() : highest,
                        manifest.segments().stream().map(StoredSegment::of).toList()),
                VERSION);
    }

    /**
     * Reads a manifest, which may have gaps. {@code what} names the bytes in an error.
     *
     * @throws FlussLiteException CORRUPT if it contradicts itself
     */
    public static Manifest read(byte[] json, String what) {
        Stored stored = Json.readVersioned(json, Stored.class, VERSION, what);
        try {
            List<RemoteSegment> segments =
                    stored.remoteLogSegments().stream()
                            .map(StoredSegment::toSegment)
                            .sorted(Comparator.comparingLong(RemoteSegment::logicalStartOffset))
                            .toList();
            Manifest.requireDistinctIds(segments);
            ManifestOwner owner =
                    new ManifestOwner(
                            stored.database(),
                            stored.table(),
                            stored.partitionName(),
                            stored.tableId(),
                            stored.partitionId(),
                            stored.bucketId());
            return new Manifest(
                    owner, segments, highest(stored.highestCopiedEndOffset(), segments));
        } catch (FlussLiteException e) {
            throw e.asDamageTo(what);
        }
    }

    private static OptionalLong highest(OptionalLong stored, List<RemoteSegment> segments) {
        if (stored.isEmpty()) {
            return Manifest.endOf(segments);
        }
        return stored.equals(NEVER_COPIED) ? OptionalLong.empty() : stored;
    }
}
