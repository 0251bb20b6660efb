package io.flusslite.flink.sink;

import static java.util.Objects.requireNonNull;

import io.flusslite.flink.schema.ObjectWriter;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.function.SerializableFunction;
import org.jspecify.annotations.Nullable;

/** See {@link FlussLiteSerializationSchema#of}. */
final class ObjectSerialization<T> implements FlussLiteSerializationSchema<T> {
    private static final long serialVersionUID = 1L;

    private final Class<T> type;
    private final @Nullable SerializableFunction<T, RowKind> kindOf;
    private transient @Nullable ObjectWriter<T> writer;

    ObjectSerialization(Class<T> type, @Nullable SerializableFunction<T, RowKind> kindOf) {
        this.type = type;
        this.kindOf = kindOf;
    }

    @Override
    public void check(RowType rowType) {
        open(rowType);
    }

    @Override
    public void open(RowType rowType) {
        writer = new ObjectWriter<>(type, rowType);
    }

    @Override
    public RowData serialize(T value) {
        RowData row = requireNonNull(writer).write(value);
        if (kindOf != null) {
            row.setRowKind(kindOf.apply(value));
        }
        return row;
    }
}
