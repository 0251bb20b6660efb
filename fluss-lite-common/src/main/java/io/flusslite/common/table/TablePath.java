package io.flusslite.common.table;

import io.flusslite.common.api.Internal;
import io.flusslite.common.api.PublicApi;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.type.Limits;
import java.io.Serializable;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A table's name. Files and znodes are named after ids, so a name may be any printable text. */
@PublicApi
public record TablePath(String database, String table) implements Serializable {
    private static final String PART = "(`(?:[^`]|``)++`|[^.`]+)";
    private static final Pattern DOTTED = Pattern.compile(PART + "\\." + PART);

    @PublicApi
    public TablePath {
        requireName("database", database);
        requireName("table", table);
        if (table.contains("$")) {
            throw FlussLiteException.invalid(
                    "'%s' cannot name a table: '$' is reserved for virtual tables.", table);
        }
    }

    /** Reads {@code database.table}. As in SQL, a name with a dot goes in backquotes. */
    public static TablePath parse(String text) {
        Matcher parts = DOTTED.matcher(text);
        if (!parts.matches()) {
            throw FlussLiteException.invalid(
                    "'%.100s' is no table's name. Write DATABASE.TABLE, with backquotes around a name that has a dot.",
                    text);
        }
        return new TablePath(unquote(parts.group(1)), unquote(parts.group(2)));
    }

    /**
     * Reads a database's name, quoted as for {@link #parse}. Empty if the text is more than that.
     */
    @Internal
    public static Optional<String> parseDatabase(String text) {
        return Optional.of(text).filter(name -> name.matches(PART)).map(TablePath::unquote);
    }

    private static String unquote(String name) {
        return name.startsWith("`")
                ? name.substring(1, name.length() - 1).replace("``", "`")
                : name;
    }

    /** Throws unless {@code name} can name a {@code what}. */
    @Internal
    public static String requireName(String what, String name) {
        if (name.isBlank()
                || name.length() > Limits.MAX_NAME_CHARS
                || name.codePoints().anyMatch(TablePath::isUnprintable)) {
            throw FlussLiteException.invalid(
                    "'%.40s' cannot name a %s: use 1 to %d printable characters.",
                    name.replaceAll("\\p{Cc}", "?"), what, Limits.MAX_NAME_CHARS);
        }
        return name;
    }

    /** UTF-8 turns half a surrogate pair into '?', so two names would share a znode. */
    private static boolean isUnprintable(int codePoint) {
        return Character.isISOControl(codePoint)
                || Character.getType(codePoint) == Character.SURROGATE;
    }

    @Override
    public String toString() {
        return database + "." + table;
    }
}
