package io.flusslite.flink.sink;

import static java.util.Objects.requireNonNull;

import io.flusslite.flink.schema.JsonReader;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** See {@link FlussLiteSerializationSchema#json}. */
final class JsonSerialization implements FlussLiteSerializationSchema<String> {
    private static final long serialVersionUID = 1L;

    private transient @Nullable JsonReader reader;

    @Override
    public void open(RowType rowType) {
        reader = new JsonReader(rowType);
    }

    @Override
    public RowData serialize(String text) {
        return requireNonNull(reader).read(text);
    }
}
