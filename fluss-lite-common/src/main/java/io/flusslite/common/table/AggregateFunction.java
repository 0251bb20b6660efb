package io.flusslite.common.table;

import io.flusslite.common.type.DataType.Kind;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;

/** How a column of an aggregation table combines its stored value with a new one. */
public enum AggregateFunction {
    SUM,
    PRODUCT,
    MAX,
    MIN,
    LAST_VALUE,
    LAST_VALUE_IGNORE_NULLS,
    FIRST_VALUE,
    FIRST_VALUE_IGNORE_NULLS,
    LISTAGG,
    STRING_AGG,
    BOOL_AND,
    BOOL_OR;

    /** Whether a value can be taken out again. A product cannot undo a zero, nor its rounding. */
    public boolean retracts() {
        return this == SUM;
    }

    /** The name in options. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    boolean joinsText() {
        return this == LISTAGG || this == STRING_AGG;
    }

    /** The types that it works on. */
    Set<Kind> kinds() {
        return switch (this) {
            case SUM, PRODUCT ->
                    EnumSet.of(
                            Kind.TINYINT,
                            Kind.SMALLINT,
                            Kind.INT,
                            Kind.BIGINT,
                            Kind.FLOAT,
                            Kind.DOUBLE,
                            Kind.DECIMAL);
            case MAX, MIN ->
                    EnumSet.complementOf(EnumSet.of(Kind.ARRAY, Kind.MULTISET, Kind.MAP, Kind.ROW));
            case LISTAGG, STRING_AGG -> EnumSet.of(Kind.VARCHAR);
            case BOOL_AND, BOOL_OR -> EnumSet.of(Kind.BOOLEAN);
            case LAST_VALUE, LAST_VALUE_IGNORE_NULLS, FIRST_VALUE, FIRST_VALUE_IGNORE_NULLS ->
                    EnumSet.allOf(Kind.class);
        };
    }
}
