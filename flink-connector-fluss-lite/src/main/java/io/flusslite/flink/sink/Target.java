package io.flusslite.flink.sink;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import io.flusslite.common.table.TableInfo;
import io.flusslite.flink.row.FlinkTypes;
import java.io.IOException;
import java.io.Serializable;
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

    Target(TableInfo table, FlussLiteSerializationSchema<T> schema) {
        tableJson = Json.write(table);
        this.schema = schema;
    }

    TableInfo table() {
        return Json.read(tableJson, TableInfo.class, "The sink's table");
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
