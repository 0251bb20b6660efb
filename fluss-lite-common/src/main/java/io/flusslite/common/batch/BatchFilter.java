package io.flusslite.common.batch;

import io.flusslite.common.filter.Filter;
import io.flusslite.common.filter.ValueBounds;
import io.flusslite.common.json.Json;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Decides from a batch's header whether a reader can do without its rows. Immutable. */
public final class BatchFilter {
    /** Skips nothing. */
    public static final BatchFilter NONE = new BatchFilter(Filter.EVERY_ROW);

    /** The least that a filtered batch counts towards a read's size, which bounds the walk. */
    static final int MIN_WEIGHT_BYTES = 2 << 10;

    private final Filter filter;
    private final Set<Integer> columnIds;

    /** For equality, which a filter's arrays lack. */
    private final byte[] json;

    private BatchFilter(Filter filter) {
        this.filter = filter;
        columnIds = filter.columnIds().boxed().collect(Collectors.toSet());
        json = Json.write(filter);
    }

    public static BatchFilter of(Optional<Filter> filter) {
        return filter.map(BatchFilter::new).orElse(NONE);
    }

    public boolean skipsNothing() {
        return equals(NONE);
    }

    /** True only if none of the batch's rows matches. */
    public boolean skips(Batch header) {
        if (skipsNothing()) {
            return false;
        }
        Map<Integer, ValueBounds> bounds = Statistics.read(header, columnIds);
        return !filter.mayMatch(id -> bounds.getOrDefault(id, ValueBounds.UNKNOWN));
    }

    /** What a batch that is sent with so many bytes counts towards the limits of a read. */
    public int weigh(int bytes) {
        return skipsNothing() ? bytes : Math.max(bytes, MIN_WEIGHT_BYTES);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof BatchFilter that && Arrays.equals(json, that.json);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(json);
    }
}
