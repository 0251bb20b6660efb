package io.flusslite.common.config;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads option values as Flink and Fluss users write them. Each failure says what is expected. */
public final class Parsers {
    private static final Pattern AMOUNT = Pattern.compile("(-?\\d{1,18})\\s*([a-zµ]*)");

    /** Longer than any use, and short enough that adding it to a clock cannot overflow. */
    private static final Duration LONGEST = Duration.ofDays(100 * 365);

    private Parsers() {}

    public static String text(String text) {
        if (text.isEmpty()) {
            throw new IllegalArgumentException("expected a value");
        }
        return text;
    }

    public static boolean bool(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true" -> true;
            case "false" -> false;
            default -> throw new IllegalArgumentException("expected true or false");
        };
    }

    public static Function<String, Integer> intBetween(int min, int max) {
        return text -> {
            if (!text.matches("-?\\d{1,10}")
                    || Long.parseLong(text) < min
                    || Long.parseLong(text) > max) {
                throw new IllegalArgumentException(
                        "expected a whole number from " + min + " to " + max);
            }
            return Integer.parseInt(text);
        };
    }

    /** Names separated by commas. */
    public static List<String> names(String text) {
        return Stream.of(text.split(",", -1)).map(name -> text(name.strip())).toList();
    }

    /** A constant's name, in any case and with '-' or '_'. */
    public static <E extends Enum<E>> Function<String, E> oneOf(Class<E> type) {
        List<E> constants = List.of(type.getEnumConstants());
        return text ->
                constants.stream()
                        .filter(e -> e.name().equalsIgnoreCase(text.replace('-', '_')))
                        .findFirst()
                        .orElseThrow(
                                () -> new IllegalArgumentException("expected one of " + constants));
    }

    /** A duration of any sign, such as {@code 10 min}. A bare number is milliseconds. */
    public static Duration duration(String text) {
        String expected = "expected a duration up to 100 years, such as 500ms, 30s, 10min or 7d";
        Matcher amount = amount(text, expected);
        ChronoUnit unit =
                switch (amount.group(2)) {
                    case "ns", "nano", "nanos", "nanosecond", "nanoseconds" -> ChronoUnit.NANOS;
                    case "µs", "us", "micro", "micros", "microsecond", "microseconds" ->
                            ChronoUnit.MICROS;
                    case "", "ms", "milli", "millis", "millisecond", "milliseconds" ->
                            ChronoUnit.MILLIS;
                    case "s", "sec", "secs", "second", "seconds" -> ChronoUnit.SECONDS;
                    case "m", "min", "mins", "minute", "minutes" -> ChronoUnit.MINUTES;
                    case "h", "hour", "hours" -> ChronoUnit.HOURS;
                    case "d", "day", "days" -> ChronoUnit.DAYS;
                    default -> throw new IllegalArgumentException(expected);
                };
        long count = Long.parseLong(amount.group(1));
        if (Math.abs(count) > LONGEST.dividedBy(unit.getDuration())) {
            throw new IllegalArgumentException(expected);
        }
        return Duration.of(count, unit);
    }

    public static Function<String, Duration> durationOfAtLeast(Duration min) {
        return text -> {
            Duration duration = duration(text);
            if (duration.compareTo(min) < 0) {
                throw new IllegalArgumentException("expected at least " + min.toMillis() + "ms");
            }
            return duration;
        };
    }

    /** A number of bytes, such as {@code 64mb}. Units are powers of 1024. */
    public static Function<String, Long> bytesBetween(long min, long max) {
        String expected =
                "expected a size from %s to %s, such as 512kb or 64mb"
                        .formatted(formatBytes(min), formatBytes(max));
        return text -> {
            Matcher amount = amount(text, expected);
            int shift =
                    switch (amount.group(2)) {
                        case "", "b", "bytes" -> 0;
                        case "k", "kb", "kib", "kibibytes" -> 10;
                        case "m", "mb", "mib", "mebibytes" -> 20;
                        case "g", "gb", "gib", "gibibytes" -> 30;
                        case "t", "tb", "tib", "tebibytes" -> 40;
                        default -> throw new IllegalArgumentException(expected);
                    };
            long count = Long.parseLong(amount.group(1));
            if (count < 0 || count > max >> shift || count << shift < min) {
                throw new IllegalArgumentException(expected);
            }
            return count << shift;
        };
    }

    /** The shortest exact form that {@link #bytesBetween} reads. */
    public static String formatBytes(long bytes) {
        int unit = bytes == 0 ? 0 : Math.min(Long.numberOfTrailingZeros(bytes) / 10, 4);
        return (bytes >> (10 * unit)) + List.of("b", "kb", "mb", "gb", "tb").get(unit);
    }

    /** The shortest exact form that {@link #duration} reads. */
    public static String formatMillis(long millis) {
        long[] sizes = {86_400_000, 3_600_000, 60_000, 1_000};
        for (int unit = 0; unit < sizes.length; unit++) {
            if (millis % sizes[unit] == 0) {
                return millis / sizes[unit] + List.of("d", "h", "min", "s").get(unit);
            }
        }
        return millis + "ms";
    }

    private static Matcher amount(String text, String expected) {
        Matcher amount = AMOUNT.matcher(text.toLowerCase(Locale.ROOT));
        if (!amount.matches()) {
            throw new IllegalArgumentException(expected);
        }
        return amount;
    }
}
