package io.flusslite.server.cli;

import io.flusslite.common.manifest.Manifest;
import io.flusslite.common.manifest.ManifestOwner;
import io.flusslite.common.manifest.RemoteSegment;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;

/** A manifest as {@code manifest show} prints it. Unlike the stored form, it implies nothing. */
final class ManifestReport {
    private static final List<String> HEADINGS =
            List.of("SEGMENT", "PHYSICAL", "LOGICAL", "MAX TIMESTAMP", "SIZE");

    /** What the JSON has for an offset that does not exist. */
    private static final long NONE = -1;

    record Shown(
            String database,
            String table,
            Optional<String> partitionName,
            long tableId,
            OptionalLong partitionId,
            int bucketId,
            long startOffset,
            long endOffset,
            long highestCopiedEndOffset,
            List<ShownSegment> segments,
            List<Manifest.Gap> gaps) {}

    record ShownSegment(
            String segmentId,
            long startOffset,
            long endOffset,
            long logicalStartOffset,
            long logicalEndOffset,
            long maxTimestamp,
            long sizeInBytes) {
        static ShownSegment of(RemoteSegment segment) {
            return new ShownSegment(
                    segment.id(),
                    segment.startOffset(),
                    segment.endOffset(),
                    segment.logicalStartOffset(),
                    segment.logicalEndOffset(),
                    segment.maxTimestamp(),
                    segment.sizeInBytes());
        }
    }

    private ManifestReport() {}

    static Shown shown(Manifest manifest) {
        ManifestOwner owner = manifest.owner();
        return new Shown(
                owner.database(),
                owner.table(),
                owner.partitionName(),
                owner.tableId(),
                owner.partitionId(),
                owner.bucket(),
                manifest.startOffset().orElse(NONE),
                manifest.endOffset().orElse(NONE),
                manifest.highestCopiedEndOffset().orElse(NONE),
                manifest.segments().stream().map(ShownSegment::of).toList(),
                manifest.gaps());
    }

    /** A line that sums up, and then one for each segment and each gap. */
    static String text(Manifest manifest) {
        String summary = Printable.line(name(manifest.owner())) + ": " + contents(manifest);
        if (manifest.segments().isEmpty()) {
            return summary;
        }
        Map<Long, Manifest.Gap> gapsByStart =
                manifest.gaps().stream()
                        .collect(Collectors.toMap(Manifest.Gap::startOffset, gap -> gap));
        TextTable table = new TextTable(HEADINGS);
        for (RemoteSegment segment : manifest.segments()) {
            table.add(
                    List.of(
                            segment.id(),
                            range(segment.startOffset(), segment.endOffset()),
                            range(segment.logicalStartOffset(), segment.logicalEndOffset()),
                            segment.maxTimestamp() < 0
                                    ? "-"
                                    : Instant.ofEpochMilli(segment.maxTimestamp()).toString(),
                            TextTable.size(segment.sizeInBytes())));
            Manifest.Gap gap = gapsByStart.get(segment.logicalEndOffset());
            if (gap != null) {
                table.add(List.of("GAP", "-", range(gap.startOffset(), gap.endOffset()), "-", "-"));
            }
        }
        return summary + "\n" + table.format();
    }

    private static String name(ManifestOwner owner) {
        return owner.database()
                + "."
                + owner.table()
                + owner.partitionName().map(name -> ", partition " + name).orElse("")
                + ", bucket "
                + owner.bucket();
    }

    private static String contents(Manifest manifest) {
        if (manifest.highestCopiedEndOffset().isEmpty()) {
            return "no segments, nothing copied yet";
        }
        String highest =
                "highest copied end offset " + manifest.highestCopiedEndOffset().orElseThrow();
        if (manifest.segments().isEmpty()) {
            return "no segments, " + highest;
        }
        return String.join(
                ", ",
                "offsets "
                        + range(
                                manifest.startOffset().orElseThrow(),
                                manifest.endOffset().orElseThrow()),
                count(manifest.segments().size(), "segment"),
                count(manifest.gaps().size(), "gap"),
                highest);
    }

    private static String count(int count, String noun) {
        return (count == 0 ? "no" : Integer.toString(count)) + " " + noun + (count == 1 ? "" : "s");
    }

    private static String range(long start, long end) {
        return "[" + start + "," + end + ")";
    }
}
