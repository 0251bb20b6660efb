package io.flusslite.common.filter;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.KeyEncoder;
import io.flusslite.common.table.Schema;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleFunction;

/**
 * A value that a column is compared with, as keys.
 *
 * @param lowest the first key that equals it, and {@code highest} the last: only zero has two
 * @param numbersEnd in a floating-point column, where NaN begins
 */
record Operand(int columnId, byte[] lowest, byte[] highest, Optional<byte[]> numbersEnd) {
    private static final byte[] START = {};
    private static final int TEXT_END_BYTES = 2;

    static Column scalar(Schema schema, String name) {
        Column column = schema.columns().get(schema.indexOf(name));
        if (!column.type().isScalar()) {
            throw FlussLiteException.invalid(
                    "Column '%s' has type %s. A filter takes only scalar columns.",
                    name, column.type());
        }
        return column;
    }

    static Operand of(Schema schema, String name, Object value) {
        Column column = scalar(schema, name);
        byte[] key = KeyEncoder.encodeExactly(column, value);
        if (!(value instanceof Double || value instanceof Float)) {
            return new Operand(column.id(), key, key, Optional.empty());
        }
        double number = ((Number) value).doubleValue();
        if (Double.isNaN(number)) {
            throw FlussLiteException.invalid(
                    "Column '%s' is compared with NaN, which equals nothing. Give a number.", name);
        }
        DoubleFunction<byte[]> keyOf =
                other ->
                        KeyEncoder.encodeExactly(
                                column,
                                value instanceof Float ? (Object) (float) other : (Object) other);
        Optional<byte[]> end = Optional.of(keyOf.apply(Double.NaN));
        return number == 0
                ? new Operand(column.id(), keyOf.apply(-0.0), keyOf.apply(0.0), end)
                : new Operand(column.id(), key, key, end);
    }

    Filter equal() {
        return Arrays.equals(lowest, highest)
                ? Filter.Range.point(columnId, lowest)
                : new Filter.AnyOf(
                        List.of(
                                Filter.Range.point(columnId, lowest),
                                Filter.Range.point(columnId, highest)));
    }

    Filter notEqual() {
        return new Filter.AnyOf(
                List.of(
                        less(),
                        new Filter.Range(columnId, Filter.Range.after(highest), Optional.empty())));
    }

    Filter less() {
        return new Filter.Range(columnId, START, Optional.of(lowest));
    }

    Filter atMost() {
        return new Filter.Range(columnId, START, Optional.of(Filter.Range.after(highest)));
    }

    Filter greater() {
        return new Filter.Range(columnId, Filter.Range.after(highest), numbersEnd);
    }

    Filter atLeast() {
        return new Filter.Range(columnId, lowest, numbersEnd);
    }

    /** What follows a whole character in encoded UTF-8 is never FF. */
    Filter startsWith() {
        byte[] prefix = Arrays.copyOf(lowest, lowest.length - TEXT_END_BYTES);
        byte[] end = Filter.Range.after(prefix);
        end[prefix.length] = (byte) 0xFF;
        return new Filter.Range(columnId, prefix, Optional.of(end));
    }
}
