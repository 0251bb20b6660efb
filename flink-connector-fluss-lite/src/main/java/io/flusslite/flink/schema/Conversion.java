package io.flusslite.flink.schema;

import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Turns one value, or NULL, into another form. */
@FunctionalInterface
interface Conversion {
    @Nullable Object apply(@Nullable Object value);

    static Conversion keepingNull(UnaryOperator<Object> present) {
        return value -> value == null ? null : present.apply(value);
    }
}
