package io.flusslite.flink.table;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.TableWriter;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.JavaValues;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.filter.ListedKeys;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.KeyEncoder;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.PartitionValues;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.type.Limits;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.table.expressions.ResolvedExpression;

/** A DELETE that names its rows by their keys, and so needs no job. */
record KeyDeletion(DeclaredTable table, List<List<Object>> keys) {
    /** Absent unless the filters, all of them and exactly, come down to a list of keys. */
    static Optional<KeyDeletion> of(DeclaredTable table, List<ResolvedExpression> filters) {
        table.stored().requireDeletes();
        var schema = table.stored().schema();
        try {
            return new KeyConditions(schema)
                    .allOf(filters)
                    .flatMap(condition -> ListedKeys.of(schema, condition.bind(schema)))
                    .map(keys -> new KeyDeletion(table, keys));
        } catch (FlussLiteException e) {
            if (e.code() != ErrorCode.LIMIT_EXCEEDED) {
                throw e;
            }
            return Optional.empty(); // Too many to list, so a job finds them.
        }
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
                    .filter(key -> mayExist(key, partitions))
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

    /** No row has a key, or a partition value, that is past its limit. */
    private boolean mayExist(List<Object> key, Set<List<String>> partitions) {
        var schema = table.stored().schema();
        List<Column> columns = schema.select(schema.primaryKey());
        try {
            long bytes = 0;
            for (int i = 0; i < columns.size(); i++) {
                bytes += KeyEncoder.encodeExactly(columns.get(i), key.get(i)).length;
            }
            return bytes <= Limits.MAX_KEY_BYTES && partitions.contains(partitionOf(key));
        } catch (FlussLiteException e) {
            if (e.code() != ErrorCode.LIMIT_EXCEEDED) {
                throw e;
            }
            return false;
        }
    }
}
