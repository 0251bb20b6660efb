package io.flusslite.common.column;

import io.flusslite.common.api.Internal;
import io.flusslite.common.api.PublicApi;
import io.flusslite.common.type.DataType;
import java.util.BitSet;
import java.util.Objects;

/**
 * A growable column of values, some of which may be null. Not thread-safe.
 *
 * <pre>
 * BOOLEAN                     LongVector    0 or 1
 * TINYINT to BIGINT           LongVector
 * FLOAT, DOUBLE               LongVector    floatToIntBits, doubleToLongBits: NaN has one form
 * DECIMAL up to 18 digits     LongVector    the unscaled value
 * DECIMAL, wider              BytesVector   the unscaled value, as BigInteger.toByteArray
 * DATE                        LongVector    days since 1970-01-01
 * TIME                        LongVector    milliseconds of the day, as in Flink
 * TIMESTAMP(_LTZ) up to (3)   LongVector    milliseconds since the epoch
 * TIMESTAMP(_LTZ), finer      StructVector  those milliseconds (floored), and 0..999,999 ns
 * CHAR, VARCHAR               BytesVector   UTF-8
 * BINARY, VARBINARY           BytesVector
 * ARRAY                       ListVector
 * MAP                         ListVector    of a StructVector of key and value
 * MULTISET                    ListVector    of a StructVector of element and count
 * ROW                         StructVector
 * </pre>
 */
@PublicApi
public abstract sealed class ColumnVector
        permits LongVector, BytesVector, StructVector, ListVector {
    /** What each value, null or not, counts towards the size of a row or batch. */
    @Internal public static final int BYTES_PER_VALUE = 8;

    static final int INITIAL_CAPACITY = 8;

    int size;

    /** Bit i is set where row i is null. Empty until the first null, which is the common case. */
    final BitSet nulls;

    ColumnVector(int size, BitSet nulls) {
        this.size = size;
        this.nulls = nulls;
    }

    /** An empty vector for values of the type. */
    @Internal
    public static ColumnVector of(DataType type) {
        return switch (type.kind()) {
            case BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, FLOAT, DOUBLE, DATE, TIME ->
                    new LongVector();
            case CHAR, VARCHAR, BINARY, VARBINARY -> new BytesVector();
            case DECIMAL ->
                    type.precision() <= DataType.MAX_COMPACT_DECIMAL_DIGITS
                            ? new LongVector()
                            : new BytesVector();
            case TIMESTAMP, TIMESTAMP_LTZ ->
                    type.precision() <= DataType.MAX_COMPACT_TIMESTAMP_DIGITS
                            ? new LongVector()
                            : new StructVector(new LongVector(), new LongVector());
            case ARRAY -> new ListVector(of(type.child(0)));
            case MULTISET -> new ListVector(new StructVector(of(type.child(0)), new LongVector()));
            case MAP -> new ListVector(new StructVector(of(type.child(0)), of(type.child(1))));
            case ROW ->
                    new StructVector(
                            type.fields().stream()
                                    .map(field -> of(field.type()))
                                    .toArray(ColumnVector[]::new));
        };
    }

    public final int size() {
        return size;
    }

    public final boolean isNull(int row) {
        return nulls.get(row);
    }

    /** The null rows, for codecs. Not a copy. */
    @Internal
    public final BitSet nulls() {
        return nulls;
    }

    public final void appendNull() {
        nulls.set(size);
        appendPlaceholder();
    }

    /** Appends one value of another vector of the same type. */
    @Internal
    public final void appendFrom(ColumnVector source, int row) {
        if (source.isNull(row)) {
            appendNull();
        } else {
            appendValueFrom(source, row);
        }
    }

    /** Appends the values at {@code rows[from..to)} of another vector of the same type. */
    @Internal
    public void appendSelected(ColumnVector source, int[] rows, int from, int to) {
        for (int i = from; i < to; i++) {
            appendFrom(source, rows[i]);
        }
    }

    /**
     * Keeps the first {@code newSize} values, and the capacity. It also removes the parts of a
     * nested value that was begun and never finished.
     */
    @Internal
    public final void truncate(int newSize) {
        Objects.checkIndex(newSize, size + 1);
        nulls.clear(newSize, size);
        size = newSize;
        truncateContents();
    }

    /** {@link #BYTES_PER_VALUE} for each value, nested ones too, plus all text and bytes. */
    @Internal
    public abstract long memoryBytes();

    /** Fills the slot of a null, so that row i is always at index i. */
    abstract void appendPlaceholder();

    abstract void appendValueFrom(ColumnVector source, int row);

    abstract void truncateContents();

    static int grown(int capacity, int needed) {
        return Math.max(needed, (int) Math.min(2L * capacity, Integer.MAX_VALUE - 8));
    }
}
