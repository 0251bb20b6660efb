package io.flusslite.common.column;

import io.flusslite.common.api.Internal;
import io.flusslite.common.api.PublicApi;

/**
 * What a row does to its table. A log table has only inserts. Towards a primary-key table, INSERT
 * and UPDATE_AFTER both upsert, and DELETE and UPDATE_BEFORE both remove the row's key. In an
 * aggregation table, UPDATE_BEFORE instead takes the row's values back.
 */
@PublicApi
public enum ChangeKind {
    INSERT(0, "+I"),
    UPDATE_BEFORE(1, "-U"),
    UPDATE_AFTER(2, "+U"),
    DELETE(3, "-D");

    private static final ChangeKind[] BY_CODE = values();

    private final int code;
    private final String symbol;

    ChangeKind(int code, String symbol) {
        this.code = code;
        this.symbol = symbol;
    }

    @Internal
    public static ChangeKind ofCode(int code) {
        return BY_CODE[code];
    }

    /** The stored number. */
    @Internal
    public int code() {
        return code;
    }

    public String symbol() {
        return symbol;
    }

    public boolean isRetraction() {
        return this == UPDATE_BEFORE || this == DELETE;
    }
}
