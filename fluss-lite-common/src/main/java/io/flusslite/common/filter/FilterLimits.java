package io.flusslite.common.filter;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;

/** How large a filter may be that a server applies to every batch. */
public final class FilterLimits {
    public static final int MAX_DEPTH = 32;
    public static final int MAX_PARTS = 4_096;
    public static final int MAX_VALUE_BYTES = 256 << 10;

    private int parts;
    private long valueBytes;

    private FilterLimits() {}

    /** Throws if a filter is past the limits. */
    public static void require(Filter filter) {
        if (!new FilterLimits().admit(filter, 1)) {
            throw FlussLiteException.of(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A filter may have %d levels, %d parts and %d bytes of values. Send a simpler one, and apply the rest to the rows.",
                    MAX_DEPTH,
                    MAX_PARTS,
                    MAX_VALUE_BYTES);
        }
    }

    /**
     * A filter within the limits that matches all that this one does: of the conditions that must
     * all hold, those that fit. Empty if none is left.
     */
    public static Optional<Filter> loosen(Filter filter) {
        FilterLimits used = new FilterLimits();
        used.parts = 1;
        List<Filter> kept = new ArrayList<>();
        Deque<Filter> required = new ArrayDeque<>(List.of(filter));
        while (!required.isEmpty()) {
            Filter next = required.remove();
            if (next instanceof Filter.AllOf all) {
                required.addAll(all.parts());
            } else if (used.admitOrForget(next)) {
                kept.add(next);
            }
        }
        return kept.isEmpty() ? Optional.empty() : Optional.of(new Filter.AllOf(kept));
    }

    private boolean admitOrForget(Filter part) {
        int partsBefore = parts;
        long bytesBefore = valueBytes;
        if (admit(part, 2)) {
            return true;
        }
        parts = partsBefore;
        valueBytes = bytesBefore;
        return false;
    }

    private boolean admit(Filter filter, int depth) {
        List<Filter> inner = List.of();
        if (filter instanceof Filter.Range range) {
            valueBytes += range.from().length + range.to().map(to -> to.length).orElse(0);
        } else if (filter instanceof Filter.AllOf all) {
            inner = all.parts();
        } else if (filter instanceof Filter.AnyOf any) {
            inner = any.parts();
        }
        return ++parts <= MAX_PARTS
                && depth <= MAX_DEPTH
                && valueBytes <= MAX_VALUE_BYTES
                && inner.stream().allMatch(part -> admit(part, depth + 1));
    }
}
