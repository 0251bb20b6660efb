package io.flusslite.common.filter;

import io.flusslite.common.column.JavaValues;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.KeyDecoder;
import io.flusslite.common.table.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Finds the primary keys that a filter matches, where that takes no look at any row. */
public final class ListedKeys {
    /** The most keys, and beginnings of keys of each length, that are tried. */
    public static final int MAX_KEYS = 10_000;

    private static final Filter NO_ROW = new Filter.AnyOf(List.of());

    /** The values of the key's first columns, and what the filter then asks of the others. */
    private record Prefix(List<Object> values, Filter rest) {}

    private ListedKeys() {}

    /**
     * Exactly the keys that match, as {@link JavaValues}. Absent if the filter leaves a column of
     * the key open, or if a key's match depends on another column.
     */
    public static Optional<List<List<Object>>> of(Schema schema, Filter filter) {
        List<Prefix> prefixes = List.of(new Prefix(List.of(), filter));
        for (Column column : schema.select(schema.primaryKey())) {
            List<Prefix> longer = new ArrayList<>();
            for (Prefix prefix : prefixes) {
                Optional<List<byte[]>> points = prefix.rest().points(column.id());
                if (points.isEmpty()) {
                    return Optional.empty();
                }
                if (longer.size() + points.get().size() > MAX_KEYS) {
                    throw FlussLiteException.of(
                            ErrorCode.LIMIT_EXCEEDED,
                            "A condition lists more than %d keys. Split it over several statements.",
                            MAX_KEYS);
                }
                for (byte[] point : points.get()) {
                    List<Object> values = new ArrayList<>(prefix.values());
                    values.add(KeyDecoder.decode(column.type(), point));
                    Filter rest = given(prefix.rest(), column.id(), ValueBounds.exactly(point));
                    if (!rest.equals(NO_ROW)) {
                        longer.add(new Prefix(values, rest));
                    }
                }
            }
            prefixes = longer;
        }
        return prefixes.stream().allMatch(key -> key.rest().equals(Filter.EVERY_ROW))
                ? Optional.of(prefixes.stream().map(Prefix::values).toList())
                : Optional.empty();
    }

    /** What is left of a filter once a column's value is known. */
    private static Filter given(Filter filter, int columnId, ValueBounds value) {
        if (filter instanceof Filter.AllOf all) {
            return fold(
                    all.parts().stream().map(part -> given(part, columnId, value)),
                    Filter.EVERY_ROW,
                    NO_ROW,
                    Filter.AllOf::new);
        } else if (filter instanceof Filter.AnyOf any) {
            return fold(
                    any.parts().stream().map(part -> given(part, columnId, value)),
                    NO_ROW,
                    Filter.EVERY_ROW,
                    Filter.AnyOf::new);
        } else if (filter.columnIds().noneMatch(id -> id == columnId)) {
            return filter;
        }
        return filter.mayMatch(id -> value) ? Filter.EVERY_ROW : NO_ROW;
    }

    private static Filter fold(
            Stream<Filter> parts,
            Filter neutral,
            Filter decisive,
            Function<List<Filter>, Filter> join) {
        List<Filter> open = parts.filter(part -> !part.equals(neutral)).toList();
        return open.contains(decisive) ? decisive : join.apply(open);
    }
}
