package io.flusslite.flink.schema;

import java.lang.invoke.MethodType;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/** Scalar values in Flink's internal form and in Java's usual classes. */
final class Scalars {
    private static final long NANOS_PER_MILLI = 1_000_000;
    private static final List<Class<?>> WHOLE =
            List.of(Byte.class, Short.class, Integer.class, Long.class);

    private Scalars() {}

    static boolean isScalar(LogicalType type) {
        return !type.is(LogicalTypeFamily.CONSTRUCTED);
    }

    static Class<?> boxed(Class<?> type) {
        return MethodType.methodType(type).wrap().returnType();
    }

    /** The value as its type's default class. */
    static Object toJava(LogicalType type, Object value) {
        return switch (type.getTypeRoot()) {
            case CHAR, VARCHAR -> value.toString();
            case DECIMAL -> ((DecimalData) value).toBigDecimal();
            case DATE -> LocalDate.ofEpochDay((Integer) value);
            case TIME_WITHOUT_TIME_ZONE -> LocalTime.ofNanoOfDay((Integer) value * NANOS_PER_MILLI);
            case TIMESTAMP_WITHOUT_TIME_ZONE -> ((TimestampData) value).toLocalDateTime();
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> ((TimestampData) value).toInstant();
            default -> value;
        };
    }

    /** The reverse. Throws {@link ArithmeticException} for a value that is out of range. */
    static Object toInternal(LogicalType type, Object value) {
        return switch (type.getTypeRoot()) {
            case CHAR, VARCHAR -> StringData.fromString((String) value);
            case DECIMAL -> decimal((DecimalType) type, (BigDecimal) value);
            case DATE -> Math.toIntExact(((LocalDate) value).toEpochDay());
            case TIME_WITHOUT_TIME_ZONE ->
                    (int) (((LocalTime) value).toNanoOfDay() / NANOS_PER_MILLI);
            case TIMESTAMP_WITHOUT_TIME_ZONE ->
                    timestamp(((LocalDateTime) value).toInstant(ZoneOffset.UTC));
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> timestamp((Instant) value);
            default -> value;
        };
    }

    /** How one boxed class becomes another, if every value survives it. */
    static Optional<UnaryOperator<Object>> widening(Class<?> from, Class<?> to) {
        int rank = WHOLE.indexOf(from);
        if (from == to) {
            return Optional.of(value -> value);
        } else if (to == Double.class
                && (from == Float.class || (rank >= 0 && from != Long.class))) {
            return Optional.of(value -> ((Number) value).doubleValue());
        } else if (to == Float.class && (from == Byte.class || from == Short.class)) {
            return Optional.of(value -> ((Number) value).floatValue());
        } else if (to == BigDecimal.class && rank >= 0) {
            return Optional.of(value -> BigDecimal.valueOf(((Number) value).longValue()));
        } else if (rank < 0 || WHOLE.indexOf(to) < rank) {
            return Optional.empty();
        } else if (to == Short.class) {
            return Optional.of(value -> ((Number) value).shortValue());
        } else if (to == Integer.class) {
            return Optional.of(value -> ((Number) value).intValue());
        }
        return Optional.of(value -> ((Number) value).longValue());
    }

    private static TimestampData timestamp(Instant time) {
        return TimestampData.fromEpochMillis(
                time.toEpochMilli(),
                (int) (time.get(ChronoField.NANO_OF_SECOND) % NANOS_PER_MILLI));
    }

    /**
     * Rounds as a CAST does. The size is looked at first, since rescaling 1e999999999 takes
     * minutes.
     */
    private static DecimalData decimal(DecimalType type, BigDecimal value) {
        long wholeDigits = (long) value.precision() - value.scale();
        boolean vanishes = value.signum() == 0 || wholeDigits < -DecimalType.MAX_PRECISION;
        DecimalData rounded =
                !vanishes && wholeDigits > DecimalType.MAX_PRECISION
                        ? null
                        : DecimalData.fromBigDecimal(
                                vanishes ? BigDecimal.ZERO : value,
                                type.getPrecision(),
                                type.getScale());
        if (rounded == null) {
            throw new ArithmeticException("too many digits");
        }
        return rounded;
    }
}
