package io.flusslite.common.table;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.type.Limits;
import java.io.Serializable;

/** A table's name. Files and znodes are named after ids, so a name may be any printable text. */
public record TablePath(String database, String table) implements Serializable {
    public TablePath {
        requireName("database", database);
        requireName("table", table);
        if (table.contains("$")) {
            throw FlussLiteException.invalid(
                    "'%s' cannot name a table: '$' is reserved for virtual tables.", table);
        }
    }

    /** Throws unless {@code name} can name a {@code what}. */
    public static String requireName(String what, String name) {
        if (name.isBlank()
                || name.length() > Limits.MAX_NAME_CHARS
                || name.chars().anyMatch(Character::isISOControl)) {
            throw FlussLiteException.invalid(
                    "'%.40s' cannot name a %s: use 1 to %d printable characters.",
                    name.replaceAll("\\p{Cc}", "?"), what, Limits.MAX_NAME_CHARS);
        }
        return name;
    }

    @Override
    public String toString() {
        return database + "." + table;
    }
}
