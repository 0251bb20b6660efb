package io.flusslite.common.column;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.type.DataType;
import io.flusslite.common.type.Widening;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.HexFormat;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Brings a column's values from the type that wrote them to a wider one, or back. Immutable. */
public final class Conversion {
    private final String column;
    private final DataType from;
    private final DataType to;
    private final boolean widens;
    private final boolean keepsVector;

    /** One of the types must be a {@link Widening} of the other. */
    public Conversion(String column, DataType from, DataType to) {
        this.column = column;
        this.from = from;
        this.to = to;
        widens = Widening.obstacle(from, to).isEmpty();
        keepsVector = wholeBits(from) > 0 || Widening.keepsKeys(from, to);
    }

    /** Whether every vector is returned as it is, unchecked. */
    public boolean changesNothing() {
        return widens && keepsVector;
    }

    /** The values in the new type, perhaps in the same vector. Throws if one does not fit. */
    public ColumnVector apply(ColumnVector values) {
        if (!widens) {
            for (int row = 0; row < values.size(); row++) {
                if (values.isNull(row) ? !to.nullable() : !fits(values, row)) {
                    throw doesNotFit(JavaValues.get(values, from, row));
                }
            }
        }
        if (keepsVector) {
            return values;
        }
        ColumnVector converted = ColumnVector.of(to);
        for (int row = 0; row < values.size(); row++) {
            Object value = JavaValues.get(values, from, row);
            if (value instanceof Float single) {
                value = single.doubleValue();
            } else if (value instanceof Double wide) {
                value = wide.floatValue();
            }
            JavaValues.append(converted, to, value);
        }
        return converted;
    }

    private boolean fits(ColumnVector values, int row) {
        return switch (to.kind()) {
            case TINYINT, SMALLINT, INT -> {
                long number = ((LongVector) values).get(row);
                yield number >> (wholeBits(to) - 1) == number >> (Long.SIZE - 1);
            }
            case FLOAT ->
                    !(JavaValues.get(values, from, row) instanceof Double wide)
                            || wide.equals((double) wide.floatValue());
            case DECIMAL -> fits((BigDecimal) requireNonNull(JavaValues.get(values, from, row)));
            case CHAR, VARCHAR ->
                    from.precision() == to.precision() || fitsAsText((BytesVector) values, row);
            case BINARY, VARBINARY ->
                    from.precision() == to.precision()
                            || ((BytesVector) values).length(row) <= to.precision();
            case TIME, TIMESTAMP, TIMESTAMP_LTZ ->
                    from.precision() == to.precision()
                            || ((Temporal) requireNonNull(JavaValues.get(values, from, row)))
                                                    .getLong(ChronoField.NANO_OF_SECOND)
                                            % (long) Math.pow(10, 9 - to.precision())
                                    == 0;
            default -> true;
        };
    }

    private boolean fits(BigDecimal value) {
        BigDecimal cut = value.setScale(to.scale(), RoundingMode.DOWN);
        return cut.compareTo(value) == 0 && cut.precision() <= to.precision();
    }

    private boolean fitsAsText(BytesVector text, int row) {
        if (text.length(row) <= to.precision()) {
            return true;
        }
        String value = new String(text.get(row), UTF_8);
        return value.codePointCount(0, value.length()) <= to.precision();
    }

    private static int wholeBits(DataType type) {
        return switch (type.kind()) {
            case TINYINT -> Byte.SIZE;
            case SMALLINT -> Short.SIZE;
            case INT -> Integer.SIZE;
            case BIGINT -> Long.SIZE;
            default -> 0;
        };
    }

    private FlussLiteException doesNotFit(@Nullable Object value) {
        return FlussLiteException.invalid(
                "Column '%s' has been widened to %s, and its value %.100s does not fit the %s that this reader began with. Start the job or reader again with the new schema.",
                column,
                from,
                value instanceof byte[] bytes
                        ? "x'" + HexFormat.of().formatHex(bytes) + "'"
                        : Objects.toString(value, "NULL"),
                to);
    }
}
