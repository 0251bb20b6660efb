package io.flusslite.flink.source;

import static java.util.Objects.requireNonNull;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.flink.job.JobFailures;
import io.flusslite.flink.schema.ObjectReader;
import io.flusslite.flink.schema.ObjectTypes;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** See {@link FlussLiteDeserializationSchema#of}. */
final class ObjectSchema<T> implements FlussLiteDeserializationSchema<T> {
    private static final long serialVersionUID = 1L;

    private final Class<T> type;
    private transient @Nullable ObjectReader<T> reader;

    ObjectSchema(Class<T> type) {
        this.type = type;
    }

    @Override
    public Optional<List<String>> neededColumns(List<String> available) {
        return Optional.of(ObjectReader.columns(type, available));
    }

    @Override
    public void check(RowType rowType) {
        reader = new ObjectReader<>(type, rowType);
    }

    @Override
    public TypeInformation<T> producedType(RowType rowType) {
        return ObjectTypes.of(type);
    }

    @Override
    public void open(RowType rowType, ClassLoader userCodeClassLoader) {
        check(rowType);
    }

    @Override
    public T deserialize(RowData row) {
        try {
            return requireNonNull(reader).read(row);
        } catch (FlussLiteException e) {
            throw JobFailures.forGood(e); // A restart would read the same row.
        }
    }
}
