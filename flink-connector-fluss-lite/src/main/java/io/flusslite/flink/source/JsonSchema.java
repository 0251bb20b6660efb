package io.flusslite.flink.source;

import static java.util.Objects.requireNonNull;

import io.flusslite.flink.schema.JsonWriter;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** See {@link FlussLiteDeserializationSchema#json}. */
final class JsonSchema implements FlussLiteDeserializationSchema<String> {
    private static final long serialVersionUID = 1L;

    private transient @Nullable JsonWriter writer;

    @Override
    public TypeInformation<String> producedType(RowType rowType) {
        return Types.STRING;
    }

    @Override
    public void open(RowType rowType, ClassLoader userCodeClassLoader) {
        writer = new JsonWriter(rowType);
    }

    @Override
    public String deserialize(RowData row) throws IOException {
        return requireNonNull(writer).write(row);
    }
}
