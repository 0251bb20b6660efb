package io.flusslite.server.kv;

import io.flusslite.common.column.BytesVector;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.LongVector;
import io.flusslite.common.column.StructVector;
import io.flusslite.common.type.DataType;
import java.math.BigInteger;
import java.util.Arrays;

/** The order of scalar values, which is that of keys: NaN is the largest, and -0.0 is below 0.0. */
final class ValueOrder {
    private ValueOrder() {}

    /** Compares two values that are not NULL. */
    static int compare(DataType type, ColumnVector left, int i, ColumnVector right, int j) {
        if (left instanceof LongVector longs) {
            long a = longs.get(i);
            long b = ((LongVector) right).get(j);
            return switch (type.kind()) {
                case FLOAT ->
                        Float.compare(Float.intBitsToFloat((int) a), Float.intBitsToFloat((int) b));
                case DOUBLE ->
                        Double.compare(Double.longBitsToDouble(a), Double.longBitsToDouble(b));
                default -> Long.compare(a, b);
            };
        }
        if (left instanceof StructVector time) {
            StructVector other = (StructVector) right;
            int millis = compare(DataType.BIGINT, time.child(0), i, other.child(0), j);
            return millis != 0
                    ? millis
                    : compare(DataType.BIGINT, time.child(1), i, other.child(1), j);
        }
        BytesVector a = (BytesVector) left;
        BytesVector b = (BytesVector) right;
        return type.kind() == DataType.Kind.DECIMAL
                ? new BigInteger(a.get(i)).compareTo(new BigInteger(b.get(j)))
                : Arrays.compareUnsigned(
                        a.data(), a.start(i), a.start(i + 1), b.data(), b.start(j), b.start(j + 1));
    }
}
