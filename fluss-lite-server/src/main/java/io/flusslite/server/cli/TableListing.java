package io.flusslite.server.cli;

import io.flusslite.common.table.TableInfo;
import java.util.List;

/** What {@code table list} prints. */
record TableListing(List<Item> tables) {
    /**
     * @param buckets in each partition
     */
    record Item(
            String database,
            String table,
            List<String> primaryKey,
            List<String> partitionKey,
            int buckets,
            int columns) {
        static Item of(TableInfo table) {
            return new Item(
                    table.path().database(),
                    table.path().table(),
                    table.schema().primaryKey(),
                    table.definition().partitionKey(),
                    table.bucketCount(),
                    table.schema().columns().size());
        }
    }

    String text() {
        if (tables.isEmpty()) {
            return "There are no tables. `fluss-lite sql` and `fluss-lite import --create` make them.";
        }
        TextTable lines =
                new TextTable(
                        List.of("TABLE", "PRIMARY KEY", "PARTITION KEY", "BUCKETS", "COLUMNS"));
        for (Item item : tables) {
            lines.add(
                    List.of(
                            Tables.name(item.database(), item.table()),
                            TextTable.list(item.primaryKey()),
                            TextTable.list(item.partitionKey()),
                            Integer.toString(item.buckets()),
                            Integer.toString(item.columns())));
        }
        return lines.format();
    }
}
