package io.flusslite.server.ingest;

import io.flusslite.server.ingest.Notation.DateOrder;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A date, a time of day or both, as a text spells it. Only both can have an offset. */
record Moment(@Nullable LocalDate date, @Nullable LocalTime time, @Nullable ZoneOffset offset) {
    private static final int MAX_CHARS = 64;
    private static final String CLOCK =
            "(?<hour>\\d\\d?):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?"
                    + "(?:\\h?(?<half>[ap])m)?";
    private static final String THEN_CLOCK =
            "(?:(?:T|,?\\h+)" + CLOCK + "\\h?(?<offset>Z|UTC|GMT|[+-]\\d\\d(?::?\\d\\d)?)?)?";
    private static final Pattern TIME = Pattern.compile(CLOCK, Pattern.CASE_INSENSITIVE);
    private static final Pattern YEAR_LAST =
            date("(?<day>\\d\\d?)(?<gap>[-/.])(?<month>\\d\\d?)\\k<gap>(?<year>\\d{4})");
    private static final List<Pattern> DATES =
            List.of(
                    date(
                            "(?<year>\\d{4}|[+-]\\d{4,9})(?<gap>[-/.])(?<month>\\d\\d?)\\k<gap>(?<day>\\d\\d?)"),
                    YEAR_LAST,
                    date(
                            "(?<day>\\d\\d?)(?:st|nd|rd|th|\\.)?[- /](?<month>[a-z]{3,9})[.,]?[- /](?<year>\\d{4})"),
                    date(
                            "(?<month>[a-z]{3,9})\\.? (?<day>\\d\\d?)(?:st|nd|rd|th)?,? (?<year>\\d{4})"),
                    date("(?<year>\\d{4})(?<month>\\d\\d)(?<day>\\d\\d)"));

    /** Null if the text is none, or names a day or a time that does not exist. */
    static @Nullable Moment read(String text, DateOrder order) {
        if (text.length() > MAX_CHARS || text.chars().noneMatch(Numbers::isDigit)) {
            return null;
        }
        try {
            for (Pattern spelling : DATES) {
                Matcher parts = spelling.matcher(text);
                if (parts.matches()) {
                    boolean swapped = spelling.equals(YEAR_LAST) && order == DateOrder.MDY;
                    LocalDate date =
                            LocalDate.of(
                                    number(parts, "year"),
                                    month(parts.group(swapped ? "day" : "month")),
                                    number(parts, swapped ? "month" : "day"));
                    return new Moment(date, time(parts), offset(parts.group("offset")));
                }
            }
            Matcher parts = TIME.matcher(text);
            return parts.matches() ? new Moment(null, time(parts), null) : null;
        } catch (DateTimeException noSuchMoment) {
            return null;
        }
    }

    /** Whether {@link #read} can depend on the order. */
    static boolean hasOrder(String text) {
        return text.length() <= MAX_CHARS && YEAR_LAST.matcher(text).matches();
    }

    /** The digits that its fraction of a second needs. */
    int precision() {
        int digits = 9;
        for (int nanos = time == null ? 0 : time.get(ChronoField.NANO_OF_SECOND);
                digits > 0 && nanos % 10 == 0;
                nanos /= 10) {
            digits--;
        }
        return digits;
    }

    private static @Nullable LocalTime time(Matcher parts) {
        if (parts.group("hour") == null) {
            return null;
        }
        int hour = number(parts, "hour");
        String half = parts.group("half");
        if (half != null) {
            hour = ChronoField.CLOCK_HOUR_OF_AMPM.checkValidIntValue(hour) % 12;
            hour += half.equalsIgnoreCase("p") ? 12 : 0;
        }
        String fraction = Objects.requireNonNullElse(parts.group("fraction"), "");
        int nanos = Integer.parseInt((fraction + "000000000").substring(0, 9));
        return LocalTime.of(hour, number(parts, "minute"), number(parts, "second"), nanos);
    }

    private static @Nullable ZoneOffset offset(@Nullable String text) {
        if (text == null) {
            return null;
        }
        return Character.isLetter(text.charAt(0)) ? ZoneOffset.UTC : ZoneOffset.of(text);
    }

    private static int month(String text) {
        if (Numbers.isDigit(text.charAt(0))) {
            return Integer.parseInt(text);
        }
        String start = text.toUpperCase(Locale.ROOT);
        return Stream.of(Month.values())
                .filter(month -> month.name().startsWith(start))
                .findFirst()
                .orElseThrow(() -> new DateTimeException(text))
                .getValue();
    }

    private static int number(Matcher parts, String group) {
        String digits = parts.group(group);
        return digits == null ? 0 : Integer.parseInt(digits);
    }

    private static Pattern date(String date) {
        return Pattern.compile(date + THEN_CLOCK, Pattern.CASE_INSENSITIVE);
    }
}
