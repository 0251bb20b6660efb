package io.flusslite.common.table;

import io.flusslite.common.column.BytesVector;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.ListVector;
import io.flusslite.common.column.LongVector;
import io.flusslite.common.column.StructVector;
import io.flusslite.common.type.DataType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a type forbids of the values that its vector could hold: text too long, a number too large.
 */
sealed interface TypeBound {
    /**
     * Describes the value, or the part of it, that is out of bounds. Null if it fits or is NULL.
     */
    @Nullable String violation(ColumnVector vector, int row);

    /** Absent if every value fits, so that such a column costs nothing. */
    static Optional<TypeBound> of(DataType type) {
        return switch (type.kind()) {
            case BOOLEAN -> Optional.of(new Range(0, 1, 0));
            case TINYINT -> Optional.of(new Range(Byte.MIN_VALUE, Byte.MAX_VALUE, 0));
            case SMALLINT -> Optional.of(new Range(Short.MIN_VALUE, Short.MAX_VALUE, 0));
            case INT, DATE -> Optional.of(new Range(Integer.MIN_VALUE, Integer.MAX_VALUE, 0));
            case DECIMAL -> Optional.of(ofDecimal(type));
            case CHAR, VARCHAR -> ifBounded(type, new Characters(type.precision()));
            case BINARY, VARBINARY -> ifBounded(type, new Bytes(type.precision()));
            case ARRAY -> of(type.child(0)).map(Elements::new);
            case MAP, MULTISET -> ofParts(type).map(Elements::new);
            case ROW -> ofParts(type);
            case BIGINT, FLOAT, DOUBLE, TIME, TIMESTAMP, TIMESTAMP_LTZ -> Optional.empty();
        };
    }

    private static Optional<TypeBound> ifBounded(DataType type, TypeBound bound) {
        return type.precision() == Integer.MAX_VALUE ? Optional.empty() : Optional.of(bound);
    }

    private static TypeBound ofDecimal(DataType type) {
        BigInteger max = BigInteger.TEN.pow(type.precision()).subtract(BigInteger.ONE);
        return type.precision() <= DataType.MAX_COMPACT_DECIMAL_DIGITS
                ? new Range(-max.longValue(), max.longValue(), type.scale())
                : new WideRange(max, type.scale());
    }

    private static Optional<TypeBound> ofParts(DataType type) {
        List<Optional<TypeBound>> parts =
                type.fields().stream().map(field -> of(field.type())).toList();
        return parts.stream().anyMatch(Optional::isPresent)
                ? Optional.of(new Parts(parts))
                : Optional.empty();
    }

    record Range(long min, long max, int scale) implements TypeBound {
        @Override
        public @Nullable String violation(ColumnVector vector, int row) {
            long value = ((LongVector) vector).get(row);
            return (value >= min && value <= max) || vector.isNull(row)
                    ? null
                    : BigDecimal.valueOf(value, scale).toPlainString();
        }
    }

    record WideRange(BigInteger max, int scale) implements TypeBound {
        @Override
        public @Nullable String violation(ColumnVector vector, int row) {
            BytesVector bytes = (BytesVector) vector;
            if (bytes.length(row) * (long) Byte.SIZE < max.bitLength()) {
                return null;
            }
            BigInteger value = new BigInteger(bytes.get(row));
            return value.abs().compareTo(max) <= 0
                    ? null
                    : "%.100s".formatted(new BigDecimal(value, scale).toPlainString());
        }
    }

    /** Counts code points, as SQL does. */
    record Characters(int max) implements TypeBound {
        @Override
        public @Nullable String violation(ColumnVector vector, int row) {
            BytesVector text = (BytesVector) vector;
            if (text.length(row) <= max) {
                return null;
            }
            int count = 0;
            for (int i = text.start(row); i < text.start(row + 1); i++) {
                count += (text.data()[i] & 0xC0) == 0x80 ? 0 : 1;
            }
            return count <= max
                    ? null
                    : "'%.100s' (%d characters)"
                            .formatted(new String(text.get(row), StandardCharsets.UTF_8), count);
        }
    }

    record Bytes(int max) implements TypeBound {
        @Override
        public @Nullable String violation(ColumnVector vector, int row) {
            BytesVector bytes = (BytesVector) vector;
            int length = bytes.length(row);
            int start = bytes.start(row);
            return length <= max
                    ? null
                    : "x'%s' (%d bytes)"
                            .formatted(
                                    HexFormat.of()
                                            .formatHex(
                                                    bytes.data(),
                                                    start,
                                                    start + Math.min(length, 50)),
                                    length);
        }
    }

    record Elements(TypeBound element) implements TypeBound {
        @Override
        public @Nullable String violation(ColumnVector vector, int row) {
            ListVector list = (ListVector) vector;
            String found = null;
            for (int i = list.start(row); found == null && i < list.start(row + 1); i++) {
                found = element.violation(list.elements(), i);
            }
            return found;
        }
    }

    record Parts(List<Optional<TypeBound>> parts) implements TypeBound {
        @Override
        public @Nullable String violation(ColumnVector vector, int row) {
            String found = null;
            for (int i = 0; found == null && i < parts.size() && !vector.isNull(row); i++) {
                if (parts.get(i).isPresent()) {
                    found = parts.get(i).get().violation(((StructVector) vector).child(i), row);
                }
            }
            return found;
        }
    }
}
