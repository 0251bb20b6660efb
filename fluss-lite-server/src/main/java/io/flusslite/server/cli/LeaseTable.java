package io.flusslite.server.cli;

import io.flusslite.common.protocol.LeaseMessages.HeldBucket;
import io.flusslite.common.protocol.LeaseMessages.HeldTable;
import io.flusslite.common.protocol.LeaseMessages.LeaseInfo;
import io.flusslite.common.protocol.LeaseMessages.Listing;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Leases as a table for a terminal, with a line for each table that a lease holds. */
final class LeaseTable {
    private static final List<String> HEADINGS =
            List.of(
                    "ID",
                    "RUN",
                    "STATE",
                    "EXPIRES",
                    "TABLE",
                    "SNAPSHOTS",
                    "LAG",
                    "ONLY IT HOLDS",
                    "JOB");

    private LeaseTable() {}

    static String format(Listing listing) {
        if (listing.leases().isEmpty()) {
            return "There are no leases.";
        }
        List<List<String>> lines = new ArrayList<>(List.of(HEADINGS));
        for (LeaseInfo lease : listing.leases()) {
            lease.tables().forEach(table -> lines.add(line(lease, holdings(table))));
            if (lease.tables().isEmpty()) {
                lines.add(line(lease, List.of("-", "0", "0", size(0))));
            }
        }
        int[] widths =
                IntStream.range(0, HEADINGS.size())
                        .map(
                                i ->
                                        lines.stream()
                                                .mapToInt(line -> line.get(i).length())
                                                .max()
                                                .orElseThrow())
                        .toArray();
        return lines.stream().map(line -> pad(line, widths)).collect(Collectors.joining("\n"));
    }

    private static List<String> line(LeaseInfo lease, List<String> holdings) {
        List<String> cells = new ArrayList<>();
        cells.add(lease.id().name());
        cells.add(lease.id().run());
        cells.add(lease.closed() ? "stopped" : "open");
        cells.add(
                Instant.ofEpochMilli(lease.expiresAtMillis())
                        .truncatedTo(ChronoUnit.SECONDS)
                        .toString());
        cells.addAll(holdings);
        cells.add(
                lease.owner()
                        .replaceAll("\\p{Cc}", "?")); // A job's name must not steer the terminal.
        return cells;
    }

    private static List<String> holdings(HeldTable table) {
        return List.of(
                table.table().toString(),
                Long.toString(
                        table.buckets().stream().filter(b -> b.snapshotId().isPresent()).count()),
                Long.toString(table.buckets().stream().mapToLong(HeldBucket::lag).sum()),
                size(table.exclusiveBytes()));
    }

    private static String size(long bytes) {
        int unit = Math.max(0, Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes)) / 10;
        return unit == 0
                ? bytes + " B"
                : String.format(
                        Locale.ROOT,
                        "%.1f %ciB",
                        bytes / Math.pow(1024, unit),
                        "KMGTPE".charAt(unit - 1));
    }

    private static String pad(List<String> cells, int[] widths) {
        StringBuilder line = new StringBuilder();
        for (int i = 0; i < cells.size(); i++) {
            line.append(cells.get(i)).append(" ".repeat(widths[i] - cells.get(i).length() + 2));
        }
        return line.toString().stripTrailing();
    }
}
