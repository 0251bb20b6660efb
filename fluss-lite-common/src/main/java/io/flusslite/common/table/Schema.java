package io.flusslite.common.table;

import io.flusslite.common.api.Internal;
import io.flusslite.common.api.PublicApi;
import io.flusslite.common.config.Spelling;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.type.DataType;
import io.flusslite.common.type.Limits;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * One version of a table's columns.
 *
 * @param id the version, which every batch and stored row carries
 * @param primaryKey column names; empty for a log table
 */
@PublicApi
public record Schema(int id, List<Column> columns, List<String> primaryKey) {
    public Schema {
        columns = List.copyOf(columns);
        primaryKey = List.copyOf(primaryKey);
        if (columns.isEmpty() || columns.size() > Limits.MAX_COLUMNS) {
            throw FlussLiteException.invalid(
                    "A table needs 1 to %d stored columns, not %d.",
                    Limits.MAX_COLUMNS, columns.size());
        }
        requireDistinct("the columns", columns.stream().map(Column::name).toList());
        requireDistinct("the column ids", Column.ids(columns));
        requireKey("the primary key", primaryKey, columns);
        for (String name : primaryKey) {
            if (columns.get(indexOf(name, columns)).type().nullable()) {
                throw FlussLiteException.invalid("Declare key column '%s' NOT NULL.", name);
            }
        }
    }

    public static Builder builder() {
        return new Builder();
    }

    public boolean hasPrimaryKey() {
        return !primaryKey.isEmpty();
    }

    public List<DataType> types() {
        return Column.types(columns);
    }

    /** The position of a column, or an error that suggests the nearest name. */
    public int indexOf(String name) {
        return indexOf(name, columns);
    }

    /** The column with an id, unless it had not been added yet or had been dropped. */
    @Internal
    public Optional<Column> column(int columnId) {
        return columns.stream().filter(column -> column.id() == columnId).findFirst();
    }

    /** The named columns, in the order asked. */
    public List<Column> select(List<String> names) {
        return names.stream().map(name -> columns.get(indexOf(name))).toList();
    }

    /** Throws unless the names are distinct scalar columns. */
    static void requireKey(String role, List<String> names, List<Column> columns) {
        requireDistinct(role, names);
        for (String name : names) {
            DataType type = columns.get(indexOf(name, columns)).type();
            if (!type.isScalar()) {
                throw FlussLiteException.invalid(
                        "Column '%s' of type %s cannot be in %s. Use scalar columns.",
                        name, type, role);
            }
        }
    }

    static int indexOf(String name, List<Column> columns) {
        for (int i = 0; i < columns.size(); i++) {
            if (columns.get(i).name().equals(name)) {
                return i;
            }
        }
        List<String> names = columns.stream().map(Column::name).toList();
        throw FlussLiteException.invalid(
                "There is no column '%s'. Did you mean '%s'?",
                name, Spelling.nearest(name, names).orElseThrow());
    }

    private static void requireDistinct(String role, List<?> values) {
        Set<Object> seen = new HashSet<>();
        for (Object value : values) {
            if (!seen.add(value)) {
                throw FlussLiteException.invalid("'%s' is listed twice in %s.", value, role);
            }
        }
    }

    /** Builds the first version of a schema. It numbers the columns and makes the key NOT NULL. */
    @PublicApi
    public static final class Builder {
        private final List<DataType.Field> fields = new ArrayList<>();
        private List<String> primaryKey = List.of();

        private Builder() {}

        public Builder column(String name, DataType type) {
            return column(new DataType.Field(name, type));
        }

        public Builder column(DataType.Field field) {
            fields.add(field);
            return this;
        }

        public Builder primaryKey(String... names) {
            primaryKey = List.of(names);
            return this;
        }

        public Schema build() {
            List<Column> columns = new ArrayList<>();
            for (DataType.Field field : fields) {
                DataType type =
                        primaryKey.contains(field.name()) ? field.type().notNull() : field.type();
                columns.add(new Column(columns.size(), field.name(), type, field.comment()));
            }
            return new Schema(0, columns, primaryKey);
        }
    }
}
