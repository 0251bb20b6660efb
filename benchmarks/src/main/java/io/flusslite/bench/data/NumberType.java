package io.flusslite.bench.data;

/** The types of the columns that are not text. */
public enum NumberType {
    BIGINT("BIGINT"),
    INT("INT"),
    /** Held as its bits. */
    DOUBLE("DOUBLE"),
    /** Held as its unscaled value. */
    DECIMAL("DECIMAL(" + NumberType.DECIMAL_DIGITS + ", " + NumberType.DECIMAL_SCALE + ")"),
    /** Held as days since the epoch. */
    DATE("DATE"),
    /** Held as milliseconds since the epoch. */
    TIMESTAMP("TIMESTAMP_LTZ(" + NumberType.TIMESTAMP_DIGITS + ")");

    public static final int DECIMAL_DIGITS = 12;
    public static final int DECIMAL_SCALE = 2;
    public static final int TIMESTAMP_DIGITS = 3;

    private final String sql;

    NumberType(String sql) {
        this.sql = sql;
    }

    public String sql() {
        return sql;
    }
}
