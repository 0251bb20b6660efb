package io.flusslite.flink.table;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.filter.Condition;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.KeyEncoder;
import io.flusslite.common.table.Schema;
import io.flusslite.flink.row.FlinkTypes;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * Translates the planner's filters. A translation may pass rows that its filter does not, never the
 * reverse, so the filter itself must stay in the plan. What is not understood passes every row.
 */
final class Conditions {
    /** A decimal of so many digits has the same nearest double however it is converted. */
    private static final int DIGITS_OF_A_DOUBLE = 15;

    private static final Pattern LITERAL_PREFIX = Pattern.compile("^[^%_\\\\]+");

    private final Schema schema;
    private final Set<String> usable;

    /** For filters on the named columns of a schema. */
    Conditions(Schema schema, Collection<String> usable) {
        this.schema = schema;
        this.usable = Set.copyOf(usable);
    }

    Optional<Condition> translate(ResolvedExpression filter) {
        if (!(filter instanceof CallExpression call)) {
            return column(filter).map(flag -> Condition.equal(flag.name(), true));
        }
        FunctionDefinition function = call.getFunctionDefinition();
        List<ResolvedExpression> arguments = call.getResolvedChildren();
        if (function.equals(BuiltInFunctionDefinitions.AND)) {
            List<Condition> parts =
                    arguments.stream().flatMap(part -> translate(part).stream()).toList();
            return parts.isEmpty() ? Optional.empty() : Optional.of(Condition.allOf(parts));
        } else if (function.equals(BuiltInFunctionDefinitions.OR)) {
            List<Condition> parts =
                    arguments.stream().flatMap(part -> translate(part).stream()).toList();
            return parts.size() < arguments.size()
                    ? Optional.empty()
                    : Optional.of(Condition.anyOf(parts));
        } else if (arguments.size() == 1) {
            return column(arguments.get(0)).flatMap(column -> test(function, column.name()));
        } else if (arguments.size() != 2) {
            return Optional.empty();
        }
        return compare(function, arguments.get(0), arguments.get(1))
                .or(
                        () ->
                                mirrored(function)
                                        .flatMap(
                                                mirror ->
                                                        compare(
                                                                mirror,
                                                                arguments.get(1),
                                                                arguments.get(0))));
    }

    /**
     * A literal as a Java value of a column, if the column can hold it and Flink compares the two
     * as such.
     */
    static Optional<Object> value(Column column, ValueLiteralExpression literal) {
        LogicalType type = literal.getOutputDataType().getLogicalType();
        try {
            Optional<?> value =
                    switch (column.type().kind()) {
                        case TINYINT, SMALLINT, INT, BIGINT ->
                                exactNumber(literal).map(BigDecimal::longValueExact);
                        case DECIMAL -> exactNumber(literal);
                        case DOUBLE -> approximateNumber(literal);
                        case FLOAT ->
                                approximateNumber(literal)
                                        .filter(number -> number.floatValue() == number)
                                        .map(Double::floatValue);
                        case CHAR, VARCHAR ->
                                type.is(LogicalTypeFamily.CHARACTER_STRING)
                                        ? literal.getValueAs(String.class)
                                        : Optional.empty();
                        case BINARY, VARBINARY ->
                                type.is(LogicalTypeFamily.BINARY_STRING)
                                        ? literal.getValueAs(byte[].class)
                                        : Optional.empty();
                        default ->
                                type.is(FlinkTypes.toFlink(column.type()).getTypeRoot())
                                        ? literal.getValueAs(type.getDefaultConversion())
                                        : Optional.empty();
                    };
            value.ifPresent(fitting -> KeyEncoder.encodeExactly(column, fitting));
            return value.map(Object.class::cast);
        } catch (ArithmeticException | FlussLiteException doesNotFit) {
            return Optional.empty();
        }
    }

    /** The column that an expression is, through any cast that changes no value. */
    Optional<Column> column(ResolvedExpression expression) {
        if (expression instanceof CallExpression call
                && call.getFunctionDefinition().equals(BuiltInFunctionDefinitions.CAST)) {
            ResolvedExpression inner = call.getResolvedChildren().get(0);
            return widens(
                            inner.getOutputDataType().getLogicalType(),
                            call.getOutputDataType().getLogicalType())
                    ? column(inner)
                    : Optional.empty();
        }
        return expression instanceof FieldReferenceExpression field
                        && usable.contains(field.getName())
                ? Optional.of(schema.columns().get(schema.indexOf(field.getName())))
                        .filter(column -> column.type().isScalar())
                : Optional.empty();
    }

    private static Optional<Condition> test(FunctionDefinition function, String column) {
        return Optional.ofNullable(
                Map.<FunctionDefinition, Condition>of(
                                BuiltInFunctionDefinitions.IS_NULL, Condition.isNull(column),
                                BuiltInFunctionDefinitions.IS_NOT_NULL, Condition.isNotNull(column),
                                BuiltInFunctionDefinitions.IS_TRUE, Condition.equal(column, true),
                                BuiltInFunctionDefinitions.IS_FALSE, Condition.equal(column, false),
                                BuiltInFunctionDefinitions.NOT, Condition.equal(column, false))
                        .get(function));
    }

    private Optional<Condition> compare(
            FunctionDefinition function, ResolvedExpression left, ResolvedExpression right) {
        return column(left)
                .flatMap(
                        column ->
                                right instanceof ValueLiteralExpression literal
                                        ? value(column, literal)
                                                .flatMap(
                                                        value ->
                                                                compare(
                                                                        function,
                                                                        column.name(),
                                                                        value))
                                        : Optional.empty());
    }

    private static Optional<Condition> compare(
            FunctionDefinition function, String column, Object value) {
        boolean below = function.equals(BuiltInFunctionDefinitions.LESS_THAN);
        boolean atMost = function.equals(BuiltInFunctionDefinitions.LESS_THAN_OR_EQUAL);
        boolean above = function.equals(BuiltInFunctionDefinitions.GREATER_THAN);
        boolean atLeast = function.equals(BuiltInFunctionDefinitions.GREATER_THAN_OR_EQUAL);
        if (function.equals(BuiltInFunctionDefinitions.EQUALS)) {
            return Optional.of(Condition.equal(column, value));
        } else if (value instanceof Double || value instanceof Float) {
            // Flink orders NaN and the zeros in two ways, by the literal's type. This covers both.
            return below || atMost
                    ? Optional.of(Condition.atMost(column, value))
                    : above || atLeast
                            ? Optional.of(
                                    Condition.atLeast(column, value).or(Condition.isNaN(column)))
                            : Optional.empty();
        } else if (function.equals(BuiltInFunctionDefinitions.NOT_EQUALS)) {
            return Optional.of(Condition.notEqual(column, value));
        } else if (function.equals(BuiltInFunctionDefinitions.LIKE)
                && value instanceof String pattern) {
            return LITERAL_PREFIX
                    .matcher(pattern)
                    .results()
                    .findFirst()
                    .map(prefix -> Condition.startsWith(column, prefix.group()));
        } else if (!ordersAsItsKey(value)) {
            return Optional.empty();
        }
        return below
                ? Optional.of(Condition.less(column, value))
                : atMost
                        ? Optional.of(Condition.atMost(column, value))
                        : above
                                ? Optional.of(Condition.greater(column, value))
                                : atLeast
                                        ? Optional.of(Condition.atLeast(column, value))
                                        : Optional.empty();
    }

    /** Flink orders text by UTF-8 or by UTF-16, which differ from the surrogates on. */
    private static boolean ordersAsItsKey(Object value) {
        return value instanceof String text
                ? text.chars().allMatch(unit -> unit < Character.MIN_SURROGATE)
                : !(value instanceof byte[]);
    }

    /** The comparison that says the same with its sides swapped. */
    private static Optional<FunctionDefinition> mirrored(FunctionDefinition function) {
        return Optional.ofNullable(
                Map.<FunctionDefinition, FunctionDefinition>of(
                                BuiltInFunctionDefinitions.EQUALS,
                                        BuiltInFunctionDefinitions.EQUALS,
                                BuiltInFunctionDefinitions.NOT_EQUALS,
                                        BuiltInFunctionDefinitions.NOT_EQUALS,
                                BuiltInFunctionDefinitions.LESS_THAN,
                                        BuiltInFunctionDefinitions.GREATER_THAN,
                                BuiltInFunctionDefinitions.GREATER_THAN,
                                        BuiltInFunctionDefinitions.LESS_THAN,
                                BuiltInFunctionDefinitions.LESS_THAN_OR_EQUAL,
                                        BuiltInFunctionDefinitions.GREATER_THAN_OR_EQUAL,
                                BuiltInFunctionDefinitions.GREATER_THAN_OR_EQUAL,
                                        BuiltInFunctionDefinitions.LESS_THAN_OR_EQUAL)
                        .get(function));
    }

    private static boolean widens(LogicalType from, LogicalType to) {
        if (from.is(LogicalTypeFamily.INTEGER_NUMERIC)
                && to.is(LogicalTypeFamily.INTEGER_NUMERIC)) {
            return from.getTypeRoot().compareTo(to.getTypeRoot()) <= 0;
        }
        if (from.is(LogicalTypeFamily.EXACT_NUMERIC) && to instanceof DecimalType decimal) {
            int scale = LogicalTypeChecks.getScale(from);
            return scale <= decimal.getScale()
                    && LogicalTypeChecks.getPrecision(from) - scale
                            <= decimal.getPrecision() - decimal.getScale();
        }
        if (from.is(LogicalTypeFamily.TIMESTAMP) && to.is(from.getTypeRoot())) {
            return LogicalTypeChecks.getPrecision(from) <= LogicalTypeChecks.getPrecision(to);
        }
        boolean bytes =
                from.is(LogicalTypeFamily.BINARY_STRING) && to.is(LogicalTypeRoot.VARBINARY);
        return (bytes
                        || (from.is(LogicalTypeFamily.CHARACTER_STRING)
                                && to.is(LogicalTypeRoot.VARCHAR)))
                && LogicalTypeChecks.getLength(from) <= LogicalTypeChecks.getLength(to);
    }

    private static Optional<BigDecimal> exactNumber(ValueLiteralExpression literal) {
        return literal.getOutputDataType().getLogicalType().is(LogicalTypeFamily.EXACT_NUMERIC)
                ? literal.getValueAs(Number.class).map(number -> new BigDecimal(number.toString()))
                : Optional.empty();
    }

    private static Optional<Double> approximateNumber(ValueLiteralExpression literal) {
        return literal.getOutputDataType().getLogicalType().is(LogicalTypeRoot.DOUBLE)
                ? literal.getValueAs(Double.class).filter(number -> !number.isNaN())
                : exactNumber(literal)
                        .filter(
                                number ->
                                        number.precision() <= DIGITS_OF_A_DOUBLE
                                                && number.scale() <= DIGITS_OF_A_DOUBLE)
                        .map(BigDecimal::doubleValue);
    }
}
