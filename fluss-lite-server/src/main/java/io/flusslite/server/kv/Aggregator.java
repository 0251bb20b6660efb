package io.flusslite.server.kv;

import io.flusslite.common.column.BytesVector;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.JavaValues;
import io.flusslite.common.column.LongVector;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.Aggregate;
import io.flusslite.common.table.AggregateFunction;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.RowValidator;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.type.DataType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.charset.StandardCharsets;

/**
 * Combines one column's stored value, which is row 0 of its vector, with an incoming one. A result
 * that its vector can hold is appended even if its type cannot: the merged row is validated whole.
 */
final class Aggregator {
    private final TablePath table;
    private final Column column;
    private final AggregateFunction function;
    private final byte[] delimiter;

    Aggregator(TablePath table, Column column, Aggregate aggregate) {
        this.table = table;
        this.column = column;
        function = aggregate.function();
        delimiter = aggregate.delimiter().getBytes(StandardCharsets.UTF_8);
    }

    void add(ColumnVector stored, ColumnVector incoming, int row, ColumnVector out) {
        if (function == AggregateFunction.LAST_VALUE) {
            out.appendFrom(incoming, row);
        } else if (function == AggregateFunction.FIRST_VALUE || incoming.isNull(row)) {
            out.appendFrom(stored, 0);
        } else if (stored.isNull(0)) {
            out.appendFrom(incoming, row);
        } else {
            switch (function) {
                case SUM -> calculate(Operator.PLUS, stored, incoming, row, out);
                case PRODUCT -> calculate(Operator.TIMES, stored, incoming, row, out);
                case LISTAGG, STRING_AGG ->
                        join((BytesVector) stored, (BytesVector) incoming, row, (BytesVector) out);
                default -> {
                    boolean replaces = replaces(stored, incoming, row);
                    out.appendFrom(replaces ? incoming : stored, replaces ? row : 0);
                }
            }
        }
    }

    /** Subtracts from a sum. NULL counts as 0, so a retraction may overtake its row. */
    void retract(ColumnVector stored, ColumnVector incoming, int row, ColumnVector out) {
        if (incoming.isNull(row)) {
            out.appendFrom(stored, 0);
        } else {
            calculate(Operator.MINUS, stored, incoming, row, out);
        }
    }

    private boolean replaces(ColumnVector stored, ColumnVector incoming, int row) {
        return switch (function) {
            case MAX, BOOL_OR -> ValueOrder.compare(column.type(), incoming, row, stored, 0) > 0;
            case MIN, BOOL_AND -> ValueOrder.compare(column.type(), incoming, row, stored, 0) < 0;
            default -> function == AggregateFunction.LAST_VALUE_IGNORE_NULLS;
        };
    }

    private void join(BytesVector stored, BytesVector incoming, int row, BytesVector out) {
        int head = stored.length(0);
        int at = out.reserve(head + delimiter.length + incoming.length(row));
        System.arraycopy(stored.data(), 0, out.data(), at, head);
        System.arraycopy(delimiter, 0, out.data(), at + head, delimiter.length);
        System.arraycopy(
                incoming.data(),
                incoming.start(row),
                out.data(),
                at + head + delimiter.length,
                incoming.length(row));
    }

    private void calculate(
            Operator operator,
            ColumnVector stored,
            ColumnVector incoming,
            int row,
            ColumnVector out) {
        if (column.type().kind() == DataType.Kind.DECIMAL) {
            BigDecimal result =
                    operator.decimals(decimal(stored, 0), decimal(incoming, row))
                            .setScale(column.type().scale(), RoundingMode.HALF_UP);
            if (result.precision() > column.type().precision()) {
                throw overflow(result);
            }
            JavaValues.append(out, column.type(), result);
            return;
        }
        long a = stored.isNull(0) ? 0 : ((LongVector) stored).get(0);
        long b = ((LongVector) incoming).get(row);
        ((LongVector) out)
                .append(
                        switch (column.type().kind()) {
                            case FLOAT ->
                                    Float.floatToIntBits(
                                            (float)
                                                    operator.doubles(
                                                            Float.intBitsToFloat((int) a),
                                                            Float.intBitsToFloat((int) b)));
                            case DOUBLE ->
                                    Double.doubleToLongBits(
                                            operator.doubles(
                                                    Double.longBitsToDouble(a),
                                                    Double.longBitsToDouble(b)));
                            default -> exactly(operator, a, b);
                        });
    }

    private long exactly(Operator operator, long a, long b) {
        try {
            return operator.longs(a, b);
        } catch (ArithmeticException e) {
            throw overflow(operator.decimals(BigDecimal.valueOf(a), BigDecimal.valueOf(b)));
        }
    }

    private BigDecimal decimal(ColumnVector vector, int row) {
        return JavaValues.get(vector, column.type(), row) instanceof BigDecimal value
                ? value
                : BigDecimal.ZERO;
    }

    private FlussLiteException overflow(BigDecimal result) {
        return RowValidator.doesNotFit(table, column, result.toPlainString());
    }

    private enum Operator {
        PLUS,
        MINUS,
        TIMES;

        long longs(long a, long b) {
            return switch (this) {
                case PLUS -> Math.addExact(a, b);
                case MINUS -> Math.subtractExact(a, b);
                case TIMES -> Math.multiplyExact(a, b);
            };
        }

        double doubles(double a, double b) {
            return switch (this) {
                case PLUS -> a + b;
                case MINUS -> a - b;
                case TIMES -> a * b;
            };
        }

        BigDecimal decimals(BigDecimal a, BigDecimal b) {
            return switch (this) {
                case PLUS -> a.add(b);
                case MINUS -> a.subtract(b);
                case TIMES -> a.multiply(b);
            };
        }
    }
}
