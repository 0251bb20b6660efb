package io.flusslite.common.table;

import io.flusslite.common.api.Internal;
import io.flusslite.common.api.PublicApi;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.type.DataType;
import java.util.List;
import java.util.Optional;

/**
 * A stored column.
 *
 * @param id names the column in batches. It stays when the column is renamed and is never reused.
 */
@PublicApi
public record Column(int id, String name, DataType type, Optional<String> comment) {
    public Column {
        TablePath.requireName("column", name);
        if (id < 0) {
            throw FlussLiteException.invalid("Column '%s' has the negative id %d.", name, id);
        }
    }

    @Internal
    public static List<DataType> types(List<Column> columns) {
        return columns.stream().map(Column::type).toList();
    }

    @Internal
    public static List<Integer> ids(List<Column> columns) {
        return columns.stream().map(Column::id).toList();
    }
}
