package io.flusslite.flink.table;

import io.flusslite.common.filter.Condition;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.Schema;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * Translates the equalities that name keys. Unlike {@link Conditions}, whose columns and literals
 * it uses, it passes exactly the rows that a filter does, or else gives nothing.
 */
final class KeyConditions {
    private static final Condition NO_ROW = Condition.anyOf(List.of());

    private final Conditions conditions;

    KeyConditions(Schema schema) {
        conditions = new Conditions(schema, schema.primaryKey());
    }

    Optional<Condition> allOf(List<ResolvedExpression> filters) {
        return each(filters).map(Condition::allOf);
    }

    private Optional<List<Condition>> each(List<ResolvedExpression> filters) {
        List<Condition> parts = filters.stream().flatMap(part -> translate(part).stream()).toList();
        return parts.size() == filters.size() ? Optional.of(parts) : Optional.empty();
    }

    private Optional<Condition> translate(ResolvedExpression filter) {
        if (filter instanceof ValueLiteralExpression constant) {
            return Optional.of(
                    constant.getValueAs(Boolean.class).orElse(false)
                            ? Condition.allOf(List.of())
                            : NO_ROW);
        }
        List<ResolvedExpression> arguments = filter.getResolvedChildren();
        if (isCall(filter, BuiltInFunctionDefinitions.AND)) {
            return allOf(arguments);
        } else if (isCall(filter, BuiltInFunctionDefinitions.CAST)
                && arguments
                        .get(0)
                        .getOutputDataType()
                        .getLogicalType()
                        .is(LogicalTypeRoot.BOOLEAN)) {
            return translate(arguments.get(0));
        } else if (isCall(filter, BuiltInFunctionDefinitions.OR)) {
            return each(arguments).map(Condition::anyOf);
        } else if (isCall(filter, BuiltInFunctionDefinitions.EQUALS)) {
            return equal(arguments.get(0), arguments.get(1))
                    .or(() -> equal(arguments.get(1), arguments.get(0)));
        }
        boolean negated = isCall(filter, BuiltInFunctionDefinitions.NOT);
        return conditions
                .column(negated ? arguments.get(0) : filter)
                .map(flag -> Condition.equal(flag.name(), !negated));
    }

    private Optional<Condition> equal(ResolvedExpression left, ResolvedExpression right) {
        Optional<Column> column = conditions.column(left);
        if (column.isEmpty() || !(right instanceof ValueLiteralExpression literal)) {
            return Optional.empty();
        }
        if (literal.isNull()) {
            return Optional.of(NO_ROW);
        }
        return Conditions.value(column.get(), literal)
                .map(value -> Condition.equal(column.get().name(), value))
                .or(() -> compareExactly(left, right) ? Optional.of(NO_ROW) : Optional.empty());
    }

    /** Whether a literal that the column cannot hold is sure to equal none of its values. */
    private static boolean compareExactly(ResolvedExpression column, ResolvedExpression literal) {
        LogicalType left = column.getOutputDataType().getLogicalType();
        LogicalType right = literal.getOutputDataType().getLogicalType();
        return left.is(right.getTypeRoot())
                ? !left.is(LogicalTypeFamily.APPROXIMATE_NUMERIC)
                : left.is(LogicalTypeFamily.EXACT_NUMERIC)
                        && right.is(LogicalTypeFamily.EXACT_NUMERIC);
    }

    private static boolean isCall(ResolvedExpression expression, FunctionDefinition function) {
        return expression instanceof CallExpression call
                && call.getFunctionDefinition().equals(function);
    }
}
