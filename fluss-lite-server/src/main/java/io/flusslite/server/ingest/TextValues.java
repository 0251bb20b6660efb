package io.flusslite.server.ingest;

import static java.util.Objects.requireNonNull;

import io.flusslite.common.column.JavaValues;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.type.DataType;
import io.flusslite.server.ingest.Notation.DateOrder;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Turns text into the {@link JavaValues} of a type. It reads what an export writes and what people
 * type, and refuses whatever it would have to round. Lengths are left to the table's validator.
 */
public final class TextValues {
    private static final int MAX_QUOTED_CHARS = 60;
    private static final Pattern SHORT_YEAR =
            Pattern.compile("\\d\\d?[-/. ]\\w{1,9}[-/. ]\\d\\d( .*)?");

    private TextValues() {}

    /** Throws, with the text and what is wrong with it, unless it is a value of the type. */
    public static Object parse(DataType type, String text) {
        return parse(type, text, Notation.STANDARD);
    }

    static Object parse(DataType type, String text, Notation notation) {
        return switch (type.kind()) {
            case CHAR, VARCHAR -> text;
            case BINARY, VARBINARY -> bytes(strip(text));
            case BOOLEAN -> bool(strip(text));
            case TINYINT -> (byte) whole(type, strip(text), notation, Byte.MAX_VALUE);
            case SMALLINT -> (short) whole(type, strip(text), notation, Short.MAX_VALUE);
            case INT -> (int) whole(type, strip(text), notation, Integer.MAX_VALUE);
            case BIGINT -> whole(type, strip(text), notation, Long.MAX_VALUE);
            case FLOAT -> (float) floating(type, strip(text), notation);
            case DOUBLE -> floating(type, strip(text), notation);
            case DECIMAL -> decimal(type, strip(text), notation);
            case DATE, TIME, TIMESTAMP, TIMESTAMP_LTZ -> temporal(type, strip(text), notation);
            case ARRAY, MULTISET, MAP, ROW -> JsonValues.parse(type, text);
        };
    }

    /** Without the spaces around it, no-break ones included. */
    static String strip(String text) {
        int from = 0;
        int to = text.length();
        while (from < to && isSpace(text.charAt(from))) {
            from++;
        }
        while (from < to && isSpace(text.charAt(to - 1))) {
            to--;
        }
        return text.substring(from, to);
    }

    /** For a message: short, and with nothing that a terminal would act on. */
    static String quote(String text) {
        String start =
                text.length() > MAX_QUOTED_CHARS
                        ? text.substring(0, MAX_QUOTED_CHARS) + "..."
                        : text;
        return "'" + start.replaceAll("[\\p{Cc}\\p{Cf}]", "?") + "'";
    }

    static FlussLiteException refuse(String text, String reason, Object... arguments) {
        return FlussLiteException.invalid(
                "%s %s", quote(text), String.format(Locale.ROOT, reason, arguments));
    }

    private static boolean isSpace(char character) {
        return Character.isWhitespace(character) || Character.isSpaceChar(character);
    }

    private static byte[] bytes(String text) {
        try {
            return Base64.getDecoder().decode(text);
        } catch (IllegalArgumentException e) {
            throw refuse(text, "is not base64, which is how bytes are written.");
        }
    }

    private static boolean bool(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "t", "yes", "y", "1" -> true;
            case "false", "f", "no", "n", "0" -> false;
            default -> throw refuse(text, "is no BOOLEAN. Write true or false.");
        };
    }

    private static String number(String text, Notation notation) {
        String plain = Numbers.plain(text, notation.mark());
        if (plain == null) {
            throw refuse(
                    text,
                    "is no number. Write one like %s.",
                    notation.mark() == Notation.DecimalMark.POINT ? "-1234.5" : "-1234,5");
        }
        return plain;
    }

    private static long whole(DataType type, String text, Notation notation, long max) {
        BigDecimal number = new BigDecimal(number(text, notation));
        if (number.scale() > 0 && number.stripTrailingZeros().scale() > 0) {
            throw refuse(text, "is no whole number, as %s needs.", type.kind());
        }
        if (number.compareTo(BigDecimal.valueOf(max)) > 0
                || number.compareTo(BigDecimal.valueOf(-max - 1)) < 0) {
            throw refuse(
                    text, "does not fit %s, which is from %d to %d.", type.kind(), -max - 1, max);
        }
        return number.longValue();
    }

    private static double floating(DataType type, String text, Notation notation) {
        Double notFinite = Numbers.isSimple(text) ? null : Numbers.notFinite(text);
        if (notFinite != null) {
            return notFinite;
        }
        String plain = number(text, notation);
        double value =
                type.kind() == DataType.Kind.FLOAT
                        ? Float.parseFloat(plain)
                        : Double.parseDouble(plain);
        if (Double.isInfinite(value) || (value == 0 && new BigDecimal(plain).signum() != 0)) {
            throw refuse(text, "is beyond the range of %s.", type.kind());
        }
        return value;
    }

    private static BigDecimal decimal(DataType type, String text, Notation notation) {
        BigDecimal number = new BigDecimal(number(text, notation));
        BigDecimal scaled = number.setScale(type.scale(), RoundingMode.DOWN);
        if (scaled.compareTo(number) != 0 || scaled.precision() > type.precision()) {
            throw refuse(
                    text,
                    "does not fit DECIMAL(%d, %d), which has %d digits before the point and %2$d after it.",
                    type.precision(),
                    type.scale(),
                    type.precision() - type.scale());
        }
        return scaled;
    }

    private static Object temporal(DataType type, String text, Notation notation) {
        Moment moment = moment(text, notation.dateOrder());
        boolean timeOnly = type.kind() == DataType.Kind.TIME;
        if (moment == null || timeOnly != (moment.date() == null)) {
            throw noMoment(type, text);
        }
        int precision = timeOnly ? Math.min(type.precision(), 3) : type.precision();
        LocalTime time = Objects.requireNonNullElse(moment.time(), LocalTime.MIDNIGHT);
        if (type.kind() == DataType.Kind.DATE && !time.equals(LocalTime.MIDNIGHT)) {
            throw refuse(text, "has a time of day, which a DATE would lose.");
        } else if (moment.precision() > precision) {
            throw refuse(
                    text,
                    "is finer than the column, which keeps %d digits after the second.",
                    precision);
        } else if (moment.offset() != null && type.kind() != DataType.Kind.TIMESTAMP_LTZ) {
            throw refuse(text, "has a time zone, which only a TIMESTAMP_LTZ can take.");
        }
        LocalDate date = moment.date();
        if (date == null) {
            return time;
        }
        return switch (type.kind()) {
            case DATE -> date;
            case TIMESTAMP -> date.atTime(time);
            default ->
                    instant(
                            text,
                            date.atTime(time),
                            moment.offset() == null ? notation.zone() : moment.offset());
        };
    }

    private static @Nullable Moment moment(String text, @Nullable DateOrder order) {
        Moment moment = Moment.read(text, order == null ? DateOrder.DMY : order);
        if (order != null || !Moment.hasOrder(text)) {
            return moment;
        }
        Moment other = Moment.read(text, DateOrder.MDY);
        if (moment != null && other != null && !moment.equals(other)) {
            throw refuse(
                    text,
                    "may be %s or %s. Write one of those.",
                    requireNonNull(moment.date()),
                    requireNonNull(other.date()));
        }
        return moment == null ? other : moment;
    }

    private static Instant instant(String text, LocalDateTime local, @Nullable ZoneId zone) {
        if (zone == null) {
            throw refuse(
                    text,
                    "has no time zone. End it with Z for UTC, or with an offset like +01:00.");
        }
        List<ZoneOffset> offsets = zone.getRules().getValidOffsets(local);
        if (offsets.size() != 1) {
            throw refuse(
                    text,
                    "%s in %s, where the clocks change then. End it with an offset like +01:00.",
                    offsets.isEmpty() ? "does not exist" : "comes twice",
                    zone);
        }
        return local.toInstant(offsets.get(0));
    }

    private static FlussLiteException noMoment(DataType type, String text) {
        String example =
                switch (type.kind()) {
                    case DATE -> "2025-01-31";
                    case TIME -> "14:30:00";
                    case TIMESTAMP -> "2025-01-31T14:30:00";
                    default -> "2025-01-31T14:30:00Z";
                };
        String cause = "is no " + type.kind();
        if (Numbers.isSimple(text)) {
            cause += " but a number, perhaps a spreadsheet's count of days";
        } else if (SHORT_YEAR.matcher(text).matches()) {
            cause = "has a year of two digits, which leaves the century open";
        }
        return refuse(text, "%s. Write one like %s.", cause, example);
    }
}
