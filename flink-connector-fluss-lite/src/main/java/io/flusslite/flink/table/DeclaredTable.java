package io.flusslite.flink.table;

import io.flusslite.common.config.Option;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.Aggregate;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TableOptions;
import io.flusslite.flink.row.FlinkTypes;
import io.flusslite.flink.source.reader.View;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeCasts;

/**
 * What a statement says of a table, beside what the server says. The planner trusts the first, so
 * it is checked against the second.
 *
 * @param options the catalog's, overridden by the table's, overridden by hints
 */
record DeclaredTable(
        ResolvedCatalogTable declared, Map<String, String> options, TableInfo stored, View view) {

    boolean hasPrimaryKey() {
        return stored.schema().hasPrimaryKey();
    }

    /** The declared columns that are stored, not computed. */
    RowType rowType() {
        return (RowType) declared.getResolvedSchema().toPhysicalRowDataType().getLogicalType();
    }

    /** A reader may declare any of the columns, in any order. */
    void requireReadable() {
        requireSameTable();
        for (RowType.RowField field : rowType().getFields()) {
            requireFit(field, storedType(field), field.getType());
        }
    }

    /** A writer declares all the columns, in their order. NULLs are caught row by row. */
    void requireWritable() {
        if (view != View.ROWS) {
            throw FlussLiteException.invalid(
                    "%s is a virtual table, which can only be read. Write to %s.",
                    view.nameOf(stored.path().toString()), stored.path());
        }
        requireSameTable();
        List<String> columns = stored.schema().columns().stream().map(Column::name).toList();
        if (!rowType().getFieldNames().equals(columns)) {
            throw mismatch("columns", rowType().getFieldNames(), columns);
        }
        for (RowType.RowField field : rowType().getFields()) {
            requireFit(field, field.getType().copy(false), storedType(field));
        }
    }

    private void requireSameTable() {
        declared.getResolvedSchema()
                .getPrimaryKey()
                .ifPresent(
                        key -> {
                            List<String> actual = view.schema(stored).primaryKey();
                            if (!Set.copyOf(key.getColumns()).equals(Set.copyOf(actual))) {
                                throw mismatch("primary key", key.getColumns(), actual);
                            }
                        });
        TableDefinition definition = stored.definition();
        if (declared.isPartitioned()
                && !declared.getPartitionKeys().equals(definition.partitionKey())) {
            throw mismatch("partition key", declared.getPartitionKeys(), definition.partitionKey());
        }
        Aggregate.optionsAmong(options)
                .forEach(
                        (key, value) -> {
                            if (!value.equals(definition.options().get(key))) {
                                throw FlussLiteException.invalid(
                                        "Option '%s' belongs to %s, where it is %s. A statement cannot set it to '%s': remove it there.",
                                        key,
                                        stored.path(),
                                        definition.options().getOrDefault(key, "not set"),
                                        value);
                            }
                        });
        for (Option<?> option : TableOptions.ALL.options()) {
            Object actual = storedValue(option);
            if (options.containsKey(option.key()) && !option.get(options).equals(actual)) {
                throw FlussLiteException.invalid(
                        "Option '%s' belongs to %s, where it is %s. A statement cannot set it to"
                                + " '%s': remove it there.",
                        option.key(), stored.path(), actual, options.get(option.key()));
            }
        }
    }

    private Object storedValue(Option<?> option) {
        TableDefinition definition = stored.definition();
        if (option.equals(TableOptions.BUCKET_NUM)) {
            return stored.bucketCount();
        } else if (option.equals(TableOptions.DELETE_BEHAVIOR)) {
            return definition.deleteBehavior();
        } else if (option.equals(TableOptions.BUCKET_KEY)) {
            return definition.bucketKey();
        } else if (option.equals(TableOptions.LOG_COMPRESSION)
                || option.equals(TableOptions.FLUSS_LOG_COMPRESSION)) {
            return definition.compression();
        }
        return option.find(definition.options()).map(Object.class::cast).orElse("not set");
    }

    private LogicalType storedType(RowType.RowField field) {
        try {
            return FlinkTypes.toFlink(
                    view.schema(stored).select(List.of(field.getName())).get(0).type());
        } catch (FlussLiteException e) {
            throw e.during("Table " + stored.path());
        }
    }

    private void requireFit(RowType.RowField field, LogicalType from, LogicalType to) {
        if (!LogicalTypeCasts.supportsAvoidingCast(from, to)) {
            throw mismatch(
                    "type for column '" + field.getName() + "'",
                    field.getType(),
                    storedType(field));
        }
    }

    private FlussLiteException mismatch(String what, Object said, Object actual) {
        return FlussLiteException.invalid(
                "The declaration of %s gives as %s %s, but the table has %s. Declare it as it is.",
                stored.path(), what, said, actual);
    }
}
