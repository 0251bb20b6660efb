package io.flusslite.server.ingest;

import io.flusslite.server.ingest.Notation.DecimalMark;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads numbers as programs and spreadsheets write them. */
final class Numbers {
    /** Bounds the work of converting one. A DOUBLE written out in full has up to 1,077. */
    private static final int MAX_CHARS = 1_100;

    private static final Pattern WITH_POINT = grammar('.', ',');
    private static final Pattern WITH_COMMA = grammar(',', '.');
    private static final Pattern NOT_FINITE = Pattern.compile("(?i)nan|[+-]?inf(inity)?");

    private Numbers() {}

    /** The number as Java spells it, or null if the text is none with this decimal mark. */
    static @Nullable String plain(String text, DecimalMark mark) {
        if (text.isEmpty() || text.length() > MAX_CHARS || Character.isLetter(text.charAt(0))) {
            return null;
        }
        if (isSimple(text)) {
            int point = text.indexOf('.');
            if (mark == DecimalMark.POINT || point < 0) {
                return text;
            } else if (point != text.length() - ".000".length()) {
                return null;
            }
        }
        Matcher number =
                (mark == DecimalMark.POINT ? WITH_POINT : WITH_COMMA).matcher(signFirst(text));
        if (!number.matches()) {
            return null;
        }
        StringBuilder plain = new StringBuilder(number.group("sign"));
        number.group("whole").chars().filter(Numbers::isDigit).forEach(plain::appendCodePoint);
        if (number.group("fraction") != null) {
            plain.append('.').append(number.group("fraction"));
        }
        return plain.append(number.group("exponent")).toString();
    }

    /** NaN or an infinity, or null if the text is neither. */
    static @Nullable Double notFinite(String text) {
        if (text.length() > "+Infinity".length() || !NOT_FINITE.matcher(text).matches()) {
            return null;
        }
        return switch (text.charAt(0)) {
            case 'n', 'N' -> Double.NaN;
            case '-' -> Double.NEGATIVE_INFINITY;
            default -> Double.POSITIVE_INFINITY;
        };
    }

    /** Digits, perhaps with a minus before and one point among them: nearly every number. */
    static boolean isSimple(String text) {
        int first = text.startsWith("-") ? 1 : 0;
        int point = text.indexOf('.');
        for (int i = first; i < text.length(); i++) {
            if (!isDigit(text.charAt(i)) && (i != point || i == first || i == text.length() - 1)) {
                return false;
            }
        }
        return text.length() > first;
    }

    static boolean isDigit(int character) {
        return character >= '0' && character <= '9';
    }

    /** Accountants write (5) or 5- for -5, and typesetters have a minus of their own. */
    private static String signFirst(String text) {
        if (text.startsWith("(") && text.endsWith(")")) {
            return "-" + text.substring(1, text.length() - 1);
        }
        return text.endsWith("-")
                ? "-" + text.substring(0, text.length() - 1)
                : text.replace('\u2212', '-');
    }

    private static Pattern grammar(char mark, char thousands) {
        return Pattern.compile(
                ("(?<sign>[+-]?)(?=[%1$c]?\\d)"
                                + "(?<whole>\\d*|[1-9]\\d{0,2}(?<gap>[%2$c '\u2019\u00a0\u202f])\\d{3}(?:\\k<gap>\\d{3})*)"
                                + "(?:[%1$c](?<fraction>\\d+))?(?<exponent>(?:[eE][+-]?\\d{1,3})?)")
                        .formatted(mark, thousands));
    }
}
