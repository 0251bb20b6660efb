package io.flusslite.common.batch;

import io.flusslite.common.column.BytesVector;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.ListVector;
import io.flusslite.common.column.LongVector;
import io.flusslite.common.column.StructVector;
import io.flusslite.common.type.DataType;

/**
 * Refuses decoded values that mean nothing in their type. Only wide decimals and fine timestamps
 * have such values, so other columns are not looked at.
 */
final class ValueCheck {
    private static final int MAX_DECIMAL_BYTES = 16;
    private static final int MAX_NANOS = 999_999;

    private ValueCheck() {}

    static void require(DataType type, ColumnVector vector) {
        switch (type.kind()) {
            case DECIMAL -> {
                if (vector instanceof BytesVector wide) {
                    requireDecimals(wide);
                }
            }
            case TIMESTAMP, TIMESTAMP_LTZ -> {
                if (vector instanceof StructVector fine) {
                    requireTimestamps(fine);
                }
            }
            case ARRAY -> require(type.child(0), ((ListVector) vector).elements());
            case MAP, MULTISET ->
                    requireParts(type, (StructVector) ((ListVector) vector).elements());
            case ROW -> requireParts(type, (StructVector) vector);
            default -> {}
        }
    }

    private static void requireParts(DataType type, StructVector parts) {
        for (int i = 0; i < type.fields().size(); i++) {
            require(type.child(i), parts.child(i));
        }
    }

    private static void requireDecimals(BytesVector decimals) {
        for (int row = 0; row < decimals.size(); row++) {
            int length = decimals.length(row);
            if (length > MAX_DECIMAL_BYTES || (length == 0 && !decimals.isNull(row))) {
                throw Batch.corrupt("a decimal has " + length + " bytes");
            }
        }
    }

    private static void requireTimestamps(StructVector timestamps) {
        LongVector nanos = (LongVector) timestamps.child(1);
        long anyNegative = 0;
        for (long value : nanos.values()) {
            anyNegative |= value | (MAX_NANOS - value);
        }
        if (anyNegative < 0
                || !timestamps.child(0).nulls().equals(timestamps.nulls())
                || !nanos.nulls().equals(timestamps.nulls())) {
            throw Batch.corrupt("a timestamp has an impossible part");
        }
    }
}
