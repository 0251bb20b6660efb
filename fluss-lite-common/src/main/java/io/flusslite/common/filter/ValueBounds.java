package io.flusslite.common.filter;

import java.util.Optional;

/**
 * What is known of a column's values in some rows. The bounds may be wider than the values.
 *
 * @param min no value's key encoding is below it
 * @param max none is above it; absent if there is no such bound
 */
public record ValueBounds(
        boolean mayHaveNulls, boolean mayHaveValues, byte[] min, Optional<byte[]> max) {
    public static final ValueBounds UNKNOWN =
            new ValueBounds(true, true, new byte[0], Optional.empty());
    public static final ValueBounds ONLY_NULLS =
            new ValueBounds(true, false, new byte[0], Optional.empty());

    public static ValueBounds exactly(byte[] key) {
        return new ValueBounds(false, true, key, Optional.of(key));
    }
}
