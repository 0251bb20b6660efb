package io.flusslite.common.table;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.util.Locale;
import java.util.Optional;

/** The span of time that one automatic partition covers, and how it is named. */
public enum PartitionUnit {
    HOUR("yyyyMMddHH", "uuuuMMddHH"),
    DAY("yyyyMMdd", "uuuuMMdd"),
    MONTH("yyyyMM", "uuuuMM"),
    QUARTER("yyyyQ", "uuuuQ"),
    YEAR("yyyy", "uuuu");

    private final String form;
    private final DateTimeFormatter format;

    PartitionUnit(String form, String pattern) {
        this.form = form;
        format = DateTimeFormatter.ofPattern(pattern, Locale.ROOT);
    }

    /** The form of a name, with a letter for each digit. */
    String form() {
        return form;
    }

    String name(LocalDateTime time) {
        return format.format(time);
    }

    /** When the span of this name starts; empty if the text is no name. */
    Optional<LocalDateTime> parse(String name) {
        if (name.length() != form.length() || !name.chars().allMatch(c -> c >= '0' && c <= '9')) {
            return Optional.empty();
        }
        int month = this == QUARTER ? 3 * digits(name, 4, 5, 1) - 2 : digits(name, 4, 6, 1);
        try {
            return Optional.of(
                    LocalDateTime.of(
                            digits(name, 0, 4, 0),
                            month,
                            digits(name, 6, 8, 1),
                            digits(name, 8, 10, 0),
                            0));
        } catch (DateTimeException e) {
            return Optional.empty();
        }
    }

    /** The start of the span that holds a time. */
    LocalDateTime start(LocalDateTime time) {
        LocalDate day = time.toLocalDate();
        return switch (this) {
            case HOUR -> time.truncatedTo(ChronoUnit.HOURS);
            case DAY -> day.atStartOfDay();
            case MONTH -> day.withDayOfMonth(1).atStartOfDay();
            case QUARTER -> day.with(IsoFields.DAY_OF_QUARTER, 1).atStartOfDay();
            case YEAR -> day.withDayOfYear(1).atStartOfDay();
        };
    }

    LocalDateTime plus(LocalDateTime start, int count) {
        return switch (this) {
            case HOUR -> start.plusHours(count);
            case DAY -> start.plusDays(count);
            case MONTH -> start.plusMonths(count);
            case QUARTER -> start.plusMonths(3L * count);
            case YEAR -> start.plusYears(count);
        };
    }

    private static int digits(String name, int from, int to, int ifAbsent) {
        return name.length() < to ? ifAbsent : Integer.parseInt(name.substring(from, to));
    }
}
