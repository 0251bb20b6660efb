package io.flusslite.common.table;

import io.flusslite.common.config.Option;
import io.flusslite.common.config.Parsers;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * What the {@code fields.*} options say of one column of an aggregation table.
 *
 * @param delimiter what a function that joins text puts between two values
 */
public record Aggregate(AggregateFunction function, String delimiter) {
    private static final String PREFIX = "fields.";

    public static Aggregate of(Column column, Map<String, String> options) {
        String key = functionKey(column.name());
        String text = options.getOrDefault(key, "").strip().toLowerCase(Locale.ROOT);
        if (text.equals("rbm32") || text.equals("rbm64")) {
            throw FlussLiteException.of(
                    ErrorCode.UNSUPPORTED,
                    "Option '%s' asks for %s, which is not supported by this version of fluss-lite. Merge the bitmaps in the query.",
                    key,
                    text);
        }
        AggregateFunction function =
                Option.withoutDefault(key, Parsers.oneOf(AggregateFunction.class), "")
                        .find(options)
                        .orElse(AggregateFunction.LAST_VALUE_IGNORE_NULLS);
        // Not an Option, which would strip the delimiter of its spaces.
        return new Aggregate(
                function, options.getOrDefault(delimiterKey(column.name(), function), ","));
    }

    /** The {@code fields.*} options among some. */
    public static Map<String, String> optionsAmong(Map<String, String> options) {
        Map<String, String> found = new TreeMap<>(options);
        found.keySet().removeIf(key -> !key.startsWith(PREFIX));
        return found;
    }

    static String functionKey(String column) {
        return PREFIX + column + ".agg";
    }

    static String delimiterKey(String column, AggregateFunction function) {
        return PREFIX + column + "." + function.label() + ".delimiter";
    }
}
