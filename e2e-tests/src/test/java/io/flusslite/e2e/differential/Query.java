package io.flusslite.e2e.differential;

import java.util.OptionalInt;

/**
 * A query that can run on the table or on its model.
 *
 * @param template has {@link #TABLE} for the one or the other, and no limit
 * @param hints options for the table
 */
record Query(String template, String hints, OptionalInt limit) {
    static final String TABLE = "<table>";

    /** Ends the table's name in a lookup join. The model gets an ordinary join. */
    static final String AS_OF = " FOR SYSTEM_TIME AS OF f.pt";

    String onTable() {
        return template.replace(TABLE, hints.isEmpty() ? "t" : "t /*+ OPTIONS(" + hints + ") */")
                + (limit.isPresent() ? " LIMIT " + limit.getAsInt() : "");
    }

    String onModel() {
        return template.replace(TABLE, "model_rows").replace(AS_OF, "");
    }

    boolean counts() {
        return template.startsWith("SELECT COUNT");
    }

    /** Without the limit, and with other options. */
    Query streaming(String options) {
        return new Query(template, options, OptionalInt.empty());
    }
}
