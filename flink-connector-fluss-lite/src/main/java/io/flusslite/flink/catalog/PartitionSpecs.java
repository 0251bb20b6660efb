package io.flusslite.flink.catalog;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.PartitionValues;
import io.flusslite.common.table.TableInfo;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.catalog.CatalogPartitionSpec;

/** Translates between one table's partitions and SQL's {@code PARTITION (column = value, ...)}. */
record PartitionSpecs(TableInfo table) {

    /** The values of the one partition that a spec names in full. */
    List<String> values(CatalogPartitionSpec spec) {
        Map<String, String> given = canonical(spec);
        if (given.size() != key().size()) {
            throw wrongColumns(spec);
        }
        return key().stream().map(given::get).toList();
    }

    /** The partitions that have all the values of a spec, which may leave columns out. */
    List<CatalogPartitionSpec> matching(CatalogPartitionSpec spec, List<Partition> partitions) {
        Map<String, String> wanted = canonical(spec);
        return partitions.stream()
                .map(this::byColumn)
                .filter(values -> values.entrySet().containsAll(wanted.entrySet()))
                .map(CatalogPartitionSpec::new)
                .toList();
    }

    private Map<String, String> byColumn(Partition partition) {
        Map<String, String> values = new LinkedHashMap<>();
        for (int i = 0; i < key().size(); i++) {
            values.put(key().get(i), partition.values().get(i));
        }
        return values;
    }

    private Map<String, String> canonical(CatalogPartitionSpec spec) {
        Map<String, String> given = new HashMap<>(spec.getPartitionSpec());
        if (!key().containsAll(given.keySet()) || given.containsValue(null)) {
            throw wrongColumns(spec);
        }
        for (Column column : table.schema().select(key())) {
            given.computeIfPresent(
                    column.name(), (name, text) -> PartitionValues.canonical(column, text));
        }
        return given;
    }

    private List<String> key() {
        return table.definition().partitionKey();
    }

    private FlussLiteException wrongColumns(CatalogPartitionSpec spec) {
        return FlussLiteException.invalid(
                "%s is partitioned by %s, so %s names no partition. Give those columns a value.",
                table.path(), key(), spec.getPartitionSpec());
    }
}
