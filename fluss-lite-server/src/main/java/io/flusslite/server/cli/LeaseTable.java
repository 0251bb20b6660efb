package io.flusslite.server.cli;

import io.flusslite.common.admin.HeldTable;
import io.flusslite.common.admin.LeaseInfo;
import io.flusslite.common.protocol.LeaseMessages.Listing;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;

/** Leases as a table for a terminal, with a line for each table that a lease holds. */
final class LeaseTable {
    private static final List<String> HEADINGS =
            List.of(
                    "NAME",
                    "RUN",
                    "USER",
                    "STATE",
                    "EXPIRES",
                    "TABLE",
                    "SNAPSHOTS",
                    "LAG",
                    "ONLY IT HOLDS",
                    "OWNER");

    private LeaseTable() {}

    static String format(Listing listing) {
        if (listing.leases().isEmpty()) {
            return "There are no leases.";
        }
        TextTable lines = new TextTable(HEADINGS);
        for (LeaseInfo lease : listing.leases()) {
            lease.tables().forEach(table -> lines.add(line(lease, holdings(table))));
            if (lease.tables().isEmpty()) {
                lines.add(line(lease, List.of("-", "0", "0", TextTable.size(0))));
            }
        }
        return lines.format();
    }

    private static List<String> line(LeaseInfo lease, List<String> holdings) {
        List<String> cells = new ArrayList<>();
        cells.add(lease.id().name());
        cells.add(lease.id().run());
        cells.add(lease.user().orElse("-"));
        cells.add(lease.state());
        cells.add(
                Instant.ofEpochMilli(lease.expiresAtMillis())
                        .truncatedTo(ChronoUnit.SECONDS)
                        .toString());
        cells.addAll(holdings);
        cells.add(lease.owner());
        return cells;
    }

    private static List<String> holdings(HeldTable table) {
        return List.of(
                table.table().toString(),
                Integer.toString(table.snapshots()),
                Long.toString(table.lag()),
                TextTable.size(table.exclusiveBytes()));
    }
}
