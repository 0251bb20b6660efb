package io.flusslite.common.table;

import io.flusslite.common.config.Parsers;
import java.util.List;
import java.util.Locale;

/** What a primary-key table does with a row whose key it has. With none, the last row wins. */
public enum MergeEngine {
    /** Keeps the row that it has. */
    FIRST_ROW;

    static MergeEngine parse(String text) {
        if (List.of("versioned", "aggregation").contains(text.toLowerCase(Locale.ROOT))) {
            throw new IllegalArgumentException("this version of fluss-lite has only first_row");
        }
        return Parsers.oneOf(MergeEngine.class).apply(text);
    }
}
