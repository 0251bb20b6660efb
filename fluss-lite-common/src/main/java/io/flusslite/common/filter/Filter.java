package io.flusslite.common.filter;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.flusslite.common.api.Internal;
import io.flusslite.common.api.PublicApi;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** A {@link Condition} that is bound to a table's columns, in the form that travels. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "is")
@JsonSubTypes({
    @JsonSubTypes.Type(value = Filter.Range.class, name = "range"),
    @JsonSubTypes.Type(value = Filter.IsNull.class, name = "null"),
    @JsonSubTypes.Type(value = Filter.AllOf.class, name = "all"),
    @JsonSubTypes.Type(value = Filter.AnyOf.class, name = "any")
})
@PublicApi
public sealed interface Filter {
    @Internal Filter EVERY_ROW = new AllOf(List.of());

    /** False only if no row within these bounds matches. Given exact values, it is exact. */
    @Internal
    boolean mayMatch(IntFunction<ValueBounds> boundsByColumnId);

    /** The ids of the columns that it looks at. */
    @Internal
    IntStream columnIds();

    /** The only values of a column that a matching row can have, if the filter lists them. */
    @Internal
    Optional<List<byte[]>> points(int columnId);

    /** The values whose encoding is in {@code [from, to)}. NULL is in no range. */
    record Range(int columnId, byte[] from, Optional<byte[]> to) implements Filter {
        static Range point(int columnId, byte[] key) {
            return new Range(columnId, key, Optional.of(after(key)));
        }

        /** No key is a prefix of another, so this lies between a key and the next. */
        static byte[] after(byte[] key) {
            return Arrays.copyOf(key, key.length + 1);
        }

        @Override
        public boolean mayMatch(IntFunction<ValueBounds> boundsByColumnId) {
            ValueBounds bounds = boundsByColumnId.apply(columnId);
            return bounds.mayHaveValues()
                    && (to.isEmpty() || Arrays.compareUnsigned(bounds.min(), to.get()) < 0)
                    && (bounds.max().isEmpty()
                            || Arrays.compareUnsigned(bounds.max().get(), from) >= 0);
        }

        @Override
        public IntStream columnIds() {
            return IntStream.of(columnId);
        }

        @Override
        public Optional<List<byte[]>> points(int id) {
            return to.filter(end -> id == columnId && Arrays.equals(end, after(from)))
                    .map(end -> List.of(from));
        }
    }

    /** The rows that have NULL in a column. */
    record IsNull(int columnId) implements Filter {
        @Override
        public boolean mayMatch(IntFunction<ValueBounds> boundsByColumnId) {
            return boundsByColumnId.apply(columnId).mayHaveNulls();
        }

        @Override
        public IntStream columnIds() {
            return IntStream.of(columnId);
        }

        @Override
        public Optional<List<byte[]>> points(int id) {
            return Optional.empty();
        }
    }

    /** With no parts, every row. */
    record AllOf(List<Filter> parts) implements Filter {
        @Override
        public boolean mayMatch(IntFunction<ValueBounds> boundsByColumnId) {
            return parts.stream().allMatch(part -> part.mayMatch(boundsByColumnId));
        }

        @Override
        public IntStream columnIds() {
            return parts.stream().flatMapToInt(Filter::columnIds);
        }

        @Override
        public Optional<List<byte[]>> points(int columnId) {
            return parts.stream()
                    .flatMap(part -> part.points(columnId).stream())
                    .min(Comparator.comparingInt(List::size));
        }
    }

    /** With no parts, no row. */
    record AnyOf(List<Filter> parts) implements Filter {
        @Override
        public boolean mayMatch(IntFunction<ValueBounds> boundsByColumnId) {
            return parts.stream().anyMatch(part -> part.mayMatch(boundsByColumnId));
        }

        @Override
        public IntStream columnIds() {
            return parts.stream().flatMapToInt(Filter::columnIds);
        }

        @Override
        public Optional<List<byte[]>> points(int columnId) {
            Set<byte[]> all = new TreeSet<>(Arrays::compareUnsigned);
            for (Filter part : parts) {
                Optional<List<byte[]>> points = part.points(columnId);
                if (points.isEmpty()) {
                    return Optional.empty();
                }
                all.addAll(points.get());
            }
            return Optional.of(List.copyOf(all));
        }
    }
}
