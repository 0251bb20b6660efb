package io.flusslite.server.ingest;

import static java.util.stream.Collectors.joining;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.type.Limits;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Matches a file's names for its columns with a table's. */
public final class ColumnNames {
    private static final Pattern SPACES = Pattern.compile("[\\h\\v\\p{Cc}\ufeff\u200b]+");
    private static final Pattern GAPS = Pattern.compile("[ _-]");

    private ColumnNames() {}

    /**
     * The position of a name: of the same one, or else of the only one that differs just in case,
     * spaces, hyphens and underscores. Otherwise -1.
     */
    public static int find(String name, List<String> names) {
        if (names.contains(name)) {
            return names.indexOf(name);
        }
        String wanted = loose(name);
        int[] like =
                IntStream.range(0, names.size())
                        .filter(i -> loose(names.get(i)).equals(wanted))
                        .toArray();
        return like.length == 1 && !wanted.isEmpty() ? like[0] : -1;
    }

    /** On one line, with no space around it. */
    static String tidy(String name) {
        return SPACES.matcher(name).replaceAll(" ").strip();
    }

    static String loose(String name) {
        String composed = Normalizer.normalize(tidy(name), Normalizer.Form.NFC);
        return GAPS.matcher(composed).replaceAll("").toLowerCase(Locale.ROOT);
    }

    static String requireShort(String name, long line) {
        if (name.length() > Limits.MAX_NAME_CHARS) {
            throw FlussLiteException.of(
                    ErrorCode.LIMIT_EXCEEDED,
                    "Line %d names a column %s, but a name has at most %d characters.",
                    line,
                    TextValues.quote(name),
                    Limits.MAX_NAME_CHARS);
        }
        return name;
    }

    /** For a message. */
    static String list(List<String> names) {
        return names.stream().limit(10).map(TextValues::quote).collect(joining(", "))
                + (names.size() > 10 ? " and %s more".formatted(names.size() - 10) : "");
    }
}
