package io.flusslite.flink.source;

import io.flusslite.common.api.PublicApi;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Turns a table's rows into the records that a source emits. */
@PublicApi
public interface FlussLiteDeserializationSchema<T> extends Serializable {
    /** Emits the rows themselves, with no copy. Under object reuse, copy a row to keep it. */
    static FlussLiteDeserializationSchema<RowData> rowData() {
        return new RowDataSchema();
    }

    /** Emits {@link Row}s of Java values, with their field names and change kinds. */
    static FlussLiteDeserializationSchema<Row> row() {
        return new RowSchema();
    }

    /**
     * Emits a public record or POJO for each row, and reads only the columns that it has fields
     * for. They are matched by name, ignoring case and underscores if need be. A field of type
     * {@link RowKind} gets the change kind.
     */
    static <T> FlussLiteDeserializationSchema<T> of(Class<T> type) {
        return new ObjectSchema<>(type);
    }

    /** Emits a JSON object with the {@code change_type} and the {@code row}. */
    static FlussLiteDeserializationSchema<String> json() {
        return new JsonSchema();
    }

    /**
     * The columns that it reads, in the order in which it wants them; empty for all. The builder
     * asks unless it is given projected fields.
     */
    default Optional<List<String>> neededColumns(List<String> available) {
        return Optional.empty();
    }

    /** Throws if it cannot read the projected rows. The builder calls it. */
    default void check(RowType rowType) {}

    /** The type of the records, given that of the projected rows. */
    TypeInformation<T> producedType(RowType rowType);

    /** Called in each task before its first row. */
    default void open(RowType rowType, ClassLoader userCodeClassLoader) throws Exception {}

    /**
     * The record for a row, or null to emit none.
     *
     * @param row the projected fields and the change kind. The next call may reuse the object.
     */
    @Nullable T deserialize(RowData row) throws Exception;
}
