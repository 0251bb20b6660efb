package io.flusslite.flink.row;

import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.JavaValues;
import io.flusslite.common.column.LongVector;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.column.StructVector;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.MapDataSerializer;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/** One row of a decoded batch, read in place. Its strings point into the batch's bytes. */
public final class RowDataView extends VectorView implements RowData {
    private static final LongVector NO_KINDS = new LongVector();

    private final ColumnVector[] columns;
    private final LongVector kinds;
    private final RowType type;

    /** Filled as text columns are read, and kept from row to row. */
    private final MemorySegment[][] segments;

    private int row;
    private RowKind kind = RowKind.INSERT;

    /** A view of the batch's first columns, as many as {@code type} has. Move it before use. */
    public RowDataView(RowBatch batch, RowType type) {
        this(batch::column, batch.kinds(), type, new IdentityHashMap<>(1));
    }

    private RowDataView(
            IntFunction<ColumnVector> column,
            LongVector kinds,
            RowType type,
            IdentityHashMap<LogicalType, MapDataSerializer> mapSerializers) {
        super(mapSerializers);
        this.kinds = kinds;
        this.type = type;
        columns = new ColumnVector[type.getFieldCount()];
        Arrays.setAll(columns, column);
        segments = new MemorySegment[columns.length][];
    }

    /** A value of type ROW. It has no change kind, and is never moved. */
    static RowData nested(VectorView parent, StructVector struct, RowType type, int row) {
        RowDataView view = new RowDataView(struct::child, NO_KINDS, type, parent.mapSerializers);
        view.row = row;
        return view;
    }

    /** Shows another row of the batch, with its kind. */
    public RowDataView moveTo(int newRow) {
        row = newRow;
        kind = RowKind.fromByteValue((byte) kinds.get(newRow)); // The codes are the same.
        return this;
    }

    @Override
    public int getArity() {
        return columns.length;
    }

    @Override
    public RowKind getRowKind() {
        return kind;
    }

    @Override
    public void setRowKind(RowKind newKind) {
        kind = newKind;
    }

    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(",", kind.shortString() + "(", ")");
        for (int i = 0; i < columns.length; i++) {
            text.add(
                    String.valueOf(JavaValues.get(columns[i], FlinkTypes.fromFlink(type(i)), row)));
        }
        return text.toString();
    }

    @Override
    ColumnVector vector(int position) {
        return columns[position];
    }

    @Override
    int index(int position) {
        return row;
    }

    @Override
    LogicalType type(int position) {
        return type.getTypeAt(position);
    }

    @Override
    MemorySegment[] segments(int position) {
        if (segments[position] == null) {
            segments[position] = wrap(columns[position]);
        }
        return segments[position];
    }
}
