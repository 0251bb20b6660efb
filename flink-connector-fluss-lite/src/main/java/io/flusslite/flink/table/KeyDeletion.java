package io.flusslite.flink.table;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.TableWriter;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.JavaValues;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.filter.ListedKeys;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.DeleteBehavior;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.PartitionValues;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.table.expressions.ResolvedExpression;

/** A DELETE that names its rows by their keys, and so needs no job. */
record KeyDeletion(DeclaredTable table, List<List<Object>> keys) {
    /** Absent unless the filters, all of them and exactly, come down to a list of keys. */
    static Optional<KeyDeletion> of(DeclaredTable table, List<ResolvedExpression> filters) {
        requireDeletes(table.stored());
        var schema = table.stored().schema();
        return new KeyConditions(schema)
                .allOf(filters)
                .flatMap(condition -> ListedKeys.of(schema, condition.bind(schema)))
                .map(keys -> new KeyDeletion(table, keys));
    }

    /** The error for any other DELETE. */
    static FlussLiteException refusal(TableInfo table) {
        requireDeletes(table);
        return Unsupported.feature(
                "A DELETE that does not list whole primary keys",
                "Compare each of "
                        + table.schema().primaryKey()
                        + " with constants, by =, IN, AND and OR, and no other column. To find the keys, SELECT them first.");
    }

    void execute() {
        TableInfo stored = table.stored();
        try (FlussLiteClient client = FlussLiteClient.connect(table.options());
                TableWriter writer = client.newWriter(stored)) {
            Set<List<String>> partitions =
                    client.admin().partitions(stored).stream()
                            .map(Partition::values)
                            .collect(Collectors.toSet());
            // The writer would create a partition that is missing.
            keys.stream()
                    .filter(key -> partitions.contains(partitionOf(key)))
                    .forEach(key -> writer.delete(key.toArray()));
        }
    }

    private List<String> partitionOf(List<Object> key) {
        TableDefinition definition = table.stored().definition();
        List<String> values = new ArrayList<>();
        for (Column column : definition.schema().select(definition.partitionKey())) {
            ColumnVector vector = ColumnVector.of(column.type());
            JavaValues.append(
                    vector,
                    column.type(),
                    key.get(definition.schema().primaryKey().indexOf(column.name())));
            values.add(PartitionValues.format(column, vector, 0));
        }
        return values;
    }

    private static void requireDeletes(TableInfo table) {
        if (!table.schema().hasPrimaryKey()) {
            throw FlussLiteException.invalid(
                    "%s is a log table, and DELETE needs a primary key. Drop a partition, or let the rows expire by 'table.log.ttl'.",
                    table.path());
        }
        DeleteBehavior behavior = table.definition().deleteBehavior();
        if (behavior != DeleteBehavior.ALLOW) {
            throw FlussLiteException.invalid(
                    "%s has 'table.delete.behavior' = '%s', so no row can be deleted. Drop a partition, or copy the rows that should stay to a new table.",
                    table.path(), behavior.name().toLowerCase(Locale.ROOT));
        }
    }
}
