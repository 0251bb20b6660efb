package io.flusslite.common.table;

import io.flusslite.common.column.ByteSink;
import io.flusslite.common.column.BytesVector;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.JavaValues;
import io.flusslite.common.column.LongVector;
import io.flusslite.common.column.StructVector;
import io.flusslite.common.type.DataType;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Objects;

/** The inverse of {@link KeyEncoder#encodeExactly}. */
public final class KeyDecoder {
    private KeyDecoder() {}

    /** The one of {@link JavaValues} that a column's key stands for. */
    public static Object decode(DataType type, byte[] key) {
        ColumnVector vector = ColumnVector.of(type);
        if (vector instanceof LongVector longs) {
            long number = signed(key, 0, key.length).longValue();
            long inverted =
                    switch (type.kind()) {
                        case FLOAT -> Integer.MAX_VALUE;
                        case DOUBLE -> Long.MAX_VALUE;
                        default -> 0;
                    };
            longs.append(number < 0 ? number ^ inverted : number);
        } else if (vector instanceof StructVector timestamp) {
            ((LongVector) timestamp.child(0)).append(signed(key, 0, Long.BYTES).longValue());
            ((LongVector) timestamp.child(1))
                    .append(signed(key, Long.BYTES, key.length).longValue());
            timestamp.finishValue();
        } else {
            ((BytesVector) vector)
                    .append(
                            type.kind() == DataType.Kind.DECIMAL
                                    ? signed(key, 0, key.length).toByteArray()
                                    : unescaped(key));
        }
        return Objects.requireNonNull(JavaValues.get(vector, type, 0));
    }

    private static BigInteger signed(byte[] key, int from, int to) {
        byte[] bytes = Arrays.copyOfRange(key, from, to);
        bytes[0] ^= Byte.MIN_VALUE;
        return new BigInteger(bytes);
    }

    private static byte[] unescaped(byte[] key) {
        ByteSink out = new ByteSink();
        for (int i = 0; i < key.length - 2; i += key[i] == 0 ? 2 : 1) {
            out.writeByte(key[i]);
        }
        return out.toByteArray();
    }
}
