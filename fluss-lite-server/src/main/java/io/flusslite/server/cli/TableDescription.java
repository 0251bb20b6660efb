package io.flusslite.server.cli;

import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What {@code table describe} prints.
 *
 * @param buckets in each partition
 * @param rows absent if they could not be counted
 * @param partitions oldest first; none if the table is not partitioned
 */
record TableDescription(
        String database,
        String table,
        long id,
        long createdAtMillis,
        Optional<String> comment,
        List<ShownColumn> columns,
        List<String> primaryKey,
        List<String> partitionKey,
        List<String> bucketKey,
        int buckets,
        Map<String, String> options,
        Optional<Long> rows,
        List<ShownPartition> partitions) {
    private static final int MAX_PARTITION_LINES = 20;

    record ShownColumn(String name, String type, Optional<String> comment) {}

    record ShownPartition(List<String> values, Optional<Long> rows) {}

    /** {@code rows} are by partition id. */
    static TableDescription of(
            TableInfo table, List<Partition> partitions, Optional<Map<Long, Long>> rows) {
        TableDefinition definition = table.definition();
        return new TableDescription(
                table.path().database(),
                table.path().table(),
                table.id(),
                table.createdAtMillis(),
                definition.comment(),
                table.schema().columns().stream()
                        .map(c -> new ShownColumn(c.name(), c.type().toString(), c.comment()))
                        .toList(),
                table.schema().primaryKey(),
                definition.partitionKey(),
                definition.bucketKey(),
                table.bucketCount(),
                definition.options(),
                rows.map(all -> all.values().stream().mapToLong(Long::longValue).sum()),
                partitions.stream()
                        .filter(partition -> definition.isPartitioned())
                        .map(
                                p ->
                                        new ShownPartition(
                                                p.values(),
                                                rows.map(all -> all.getOrDefault(p.id(), 0L))))
                        .toList());
    }

    String text() {
        List<String> parts = new ArrayList<>(List.of(summary(), columnLines()));
        if (!options.isEmpty()) {
            TextTable lines = new TextTable(List.of("OPTION", "VALUE"));
            options.forEach((key, value) -> lines.add(List.of(key, value)));
            parts.add(lines.format());
        }
        if (!partitions.isEmpty()) {
            parts.add(partitionLines());
        }
        return String.join("\n\n", parts);
    }

    private String summary() {
        TextTable lines = new TextTable(List.of("Table", Tables.name(database, table)));
        comment.ifPresent(text -> lines.add(List.of("Comment", text)));
        Instant created = Instant.ofEpochMilli(createdAtMillis).truncatedTo(ChronoUnit.SECONDS);
        lines.add(List.of("Created", created.toString()));
        lines.add(List.of("Rows", count(rows)));
        lines.add(
                List.of(
                        "Primary key",
                        primaryKey.isEmpty()
                                ? "none: it is a log table"
                                : TextTable.list(primaryKey)));
        if (!partitionKey.isEmpty()) {
            lines.add(
                    List.of(
                            "Partitions",
                            partitions.size() + ", by " + TextTable.list(partitionKey)));
        }
        lines.add(
                List.of(
                        "Buckets",
                        buckets
                                + (partitionKey.isEmpty() ? "" : " in each partition")
                                + (bucketKey.isEmpty()
                                        ? ""
                                        : ", by " + TextTable.list(bucketKey))));
        return lines.format();
    }

    private String columnLines() {
        TextTable lines = new TextTable(List.of("COLUMN", "TYPE", "COMMENT"));
        columns.forEach(c -> lines.add(List.of(c.name(), c.type(), c.comment().orElse(""))));
        return lines.format();
    }

    private String partitionLines() {
        int older = Math.max(0, partitions.size() - MAX_PARTITION_LINES);
        TextTable lines = new TextTable(List.of("PARTITION", "ROWS"));
        partitions.stream()
                .skip(older)
                .forEach(p -> lines.add(List.of(TextTable.list(p.values()), count(p.rows()))));
        return lines.format()
                + (older > 0 ? "\n... and " + older + " older. --json lists all." : "");
    }

    private static String count(Optional<Long> rows) {
        return rows.map(String::valueOf).orElse("unknown");
    }
}
