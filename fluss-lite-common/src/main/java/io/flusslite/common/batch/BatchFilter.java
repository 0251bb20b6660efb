package io.flusslite.common.batch;

import io.flusslite.common.filter.Filter;
import io.flusslite.common.filter.ValueBounds;
import io.flusslite.common.json.Json;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.type.DataType;
import io.flusslite.common.type.Widening;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Decides from a batch's header whether a reader can do without its rows. Immutable. */
public final class BatchFilter {
    /** Skips nothing. */
    public static final BatchFilter NONE = new BatchFilter(Filter.EVERY_ROW, 0, Optional.empty());

    /** The least that a filtered batch counts towards a read's size, which bounds the walk. */
    static final int MIN_WEIGHT_BYTES = 2 << 10;

    private final Filter filter;
    private final Set<Integer> columnIds;

    /** For equality, which a filter's arrays lack. */
    private final byte[] json;

    private final int schemaId;
    private final Optional<TableDefinition> table;
    private final Map<Integer, Set<Integer>> comparableBySchemaId = new ConcurrentHashMap<>();

    private BatchFilter(Filter filter, int schemaId, Optional<TableDefinition> table) {
        this.schemaId = schemaId;
        this.table = table;
        this.filter = filter;
        columnIds = filter.columnIds().boxed().collect(Collectors.toSet());
        json = Json.write(filter);
    }

    /** For batches that all have the types which the filter was bound to. */
    public static BatchFilter of(Optional<Filter> filter) {
        return filter.map(bound -> new BatchFilter(bound, 0, Optional.empty())).orElse(NONE);
    }

    /** For a table's batches of any schema, and a filter that was bound to the given one. */
    public static BatchFilter of(Optional<Filter> filter, int schemaId, TableDefinition table) {
        return filter.map(bound -> new BatchFilter(bound, schemaId, Optional.of(table)))
                .orElse(NONE);
    }

    public boolean skipsNothing() {
        return Arrays.equals(json, NONE.json);
    }

    /** True only if none of the batch's rows matches. */
    public boolean skips(Batch header) {
        if (skipsNothing()) {
            return false;
        }
        Map<Integer, ValueBounds> bounds =
                Statistics.read(
                        header,
                        table.isEmpty() || header.schemaId() == schemaId
                                ? columnIds
                                : comparableBySchemaId.computeIfAbsent(
                                        header.schemaId(), this::comparable));
        return !filter.mayMatch(id -> bounds.getOrDefault(id, ValueBounds.UNKNOWN));
    }

    /** Bounds are keys of the type that wrote them, and say nothing about keys of another. */
    private Set<Integer> comparable(int writerSchemaId) {
        return columnIds.stream()
                .filter(
                        id ->
                                type(schemaId, id)
                                        .flatMap(
                                                bound ->
                                                        type(writerSchemaId, id)
                                                                .filter(
                                                                        written ->
                                                                                Widening.keepsKeys(
                                                                                        written,
                                                                                        bound)))
                                        .isPresent())
                .collect(Collectors.toSet());
    }

    private Optional<DataType> type(int ofSchema, int columnId) {
        return table.flatMap(known -> known.findSchema(ofSchema))
                .flatMap(schema -> schema.column(columnId))
                .map(Column::type);
    }

    /** What a batch that is sent with so many bytes counts towards the limits of a read. */
    public int weigh(int bytes) {
        return skipsNothing() ? bytes : Math.max(bytes, MIN_WEIGHT_BYTES);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof BatchFilter that
                && schemaId == that.schemaId
                && Arrays.equals(json, that.json);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(json);
    }
}
