package io.flusslite.flink.sink;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.WrittenColumns;
import io.flusslite.flink.row.FlinkTypes;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.util.InstantiationUtil;

/**
 * The table as it was when the job was built, and how values become its rows. It travels to the
 * tasks, so they need no server to start, and never write to a newer table of the same name.
 */
final class Target<T> implements Serializable {
    private static final long serialVersionUID = 1L;

    private final byte[] tableJson;
    private final FlussLiteSerializationSchema<T> schema;

    private final String[] columns;

    /** For a sink that writes whole rows. */
    Target(TableInfo table, FlussLiteSerializationSchema<T> schema) {
        this(WrittenColumns.all(table), schema);
    }

    Target(WrittenColumns written, FlussLiteSerializationSchema<T> schema) {
        TableInfo table = written.table();
        columns = written.columns().stream().map(Column::name).toArray(String[]::new);
        tableJson = Json.write(table);
        this.schema = schema;
    }

    TableInfo table() {
        return Json.read(tableJson, TableInfo.class, "The sink's table");
    }

    /** The columns that the sink writes: all, unless it makes partial updates. */
    List<String> columns() {
        return List.of(columns);
    }

    void checkInput(TypeInformation<T> input) {
        schema.checkInput(input, FlinkTypes.rowType(table().schema().columns()));
    }

    /** A copy of the schema that is the caller's alone. */
    FlussLiteSerializationSchema<T> openSchema() {
        try {
            FlussLiteSerializationSchema<T> copy =
                    InstantiationUtil.clone(schema, Thread.currentThread().getContextClassLoader());
            copy.open(FlinkTypes.rowType(table().schema().columns()));
            return copy;
        } catch (IOException | ClassNotFoundException e) {
            throw FlussLiteException.invalid("The serialization schema cannot be copied: %s", e);
        }
    }
}
