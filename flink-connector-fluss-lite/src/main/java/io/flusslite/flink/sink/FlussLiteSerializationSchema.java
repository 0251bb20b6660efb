package io.flusslite.flink.sink;

import io.flusslite.common.api.PublicApi;
import java.io.Serializable;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.function.SerializableFunction;

/**
 * Turns a stream's values into a table's rows.
 *
 * <p>The sink also calls it to learn a value's key and kind, so it must give the same row each time
 * and do nothing else.
 */
@FunctionalInterface
@PublicApi
public interface FlussLiteSerializationSchema<T> extends Serializable {
    /** For rows that already have the table's columns, in the table's order. */
    static FlussLiteSerializationSchema<RowData> rowData() {
        return new RowDataSerialization();
    }

    /**
     * For rows of Flink's default Java classes. Fields are matched by name if any has the name of a
     * column, and otherwise by position.
     */
    static FlussLiteSerializationSchema<Row> row() {
        return new RowSerialization();
    }

    /**
     * For a record or POJO with a field for each column, matched by name, ignoring case and
     * underscores if need be. A field of type {@link RowKind} gives the change kind; without one
     * each value is an insert.
     */
    static <T> FlussLiteSerializationSchema<T> of(Class<T> type) {
        return new ObjectSerialization<>(type, null);
    }

    /** Likewise, with a function that gives each value's change kind. */
    static <T> FlussLiteSerializationSchema<T> of(
            Class<T> type, SerializableFunction<T, RowKind> kindOf) {
        return new ObjectSerialization<>(type, kindOf);
    }

    /**
     * For JSON objects: a row to insert, or a {@code change_type} and a {@code row} as the source
     * emits them.
     */
    static FlussLiteSerializationSchema<String> json() {
        return new JsonSerialization();
    }

    /** Throws if it cannot make the table's rows. The builder calls it. */
    default void check(RowType rowType) {}

    /** Likewise, once the type of the stream is known: when the job's graph is made. */
    default void checkInput(TypeInformation<T> input, RowType rowType) {}

    /** Called once on each copy, before its first value, with the type of the table's rows. */
    default void open(RowType rowType) {}

    /** The row, whose kind says what it does. It may be reused for the next value. */
    RowData serialize(T value);
}
