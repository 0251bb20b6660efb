package io.flusslite.flink.lookup;

import io.flusslite.common.config.Option;
import io.flusslite.common.config.OptionSet;
import io.flusslite.common.config.Parsers;
import java.time.Duration;
import java.time.LocalTime;
import java.time.OffsetTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.TemporalAccessor;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.table.connector.source.lookup.cache.trigger.PeriodicCacheReloadTrigger.ScheduleMode;

/** The options of a lookup join. Those of the caches have Flink's names and meanings. */
public final class LookupOptions {
    /** What a TaskManager keeps of the table. */
    public enum Cache {
        NONE,
        PARTIAL,
        FULL
    }

    /** When a full cache is loaded again. */
    public enum Reload {
        PERIODIC,
        TIMED
    }

    private static final Function<String, Duration> POSITIVE =
            Parsers.durationOfAtLeast(Duration.ofMillis(1));

    public static final Option<Boolean> ASYNC =
            Option.of(
                    "lookup.async",
                    Parsers::bool,
                    "true",
                    "Whether a subtask may have many lookups under way. 'async' = 'false' in Flink's LOOKUP hint turns that off too.");
    public static final Option<Integer> MAX_RETRIES =
            Option.of(
                    "lookup.max-retries",
                    Parsers.intBetween(0, Integer.MAX_VALUE),
                    "3",
                    "How often a lookup, or the load of a full cache, is tried again if the server is away, busy or cannot read its disk. Each attempt lasts up to client.retry-timeout, and the pauses double from 0.1 s to 6.4 s.");
    public static final Option<Cache> CACHE =
            Option.of(
                    "lookup.cache",
                    Parsers.oneOf(Cache.class),
                    "NONE",
                    "PARTIAL keeps the answers to recent lookups, and needs one of the next three options. FULL keeps the whole table.");
    public static final Option<Long> MAX_ROWS =
            Option.withoutDefault(
                    "lookup.partial-cache.max-rows",
                    LookupOptions::count,
                    "The most rows that a partial cache keeps.");
    public static final Option<Duration> EXPIRE_AFTER_WRITE =
            Option.withoutDefault(
                    "lookup.partial-cache.expire-after-write",
                    POSITIVE,
                    "How long an answer is kept after it was fetched.");
    public static final Option<Duration> EXPIRE_AFTER_ACCESS =
            Option.withoutDefault(
                    "lookup.partial-cache.expire-after-access",
                    POSITIVE,
                    "How long an answer is kept after it was last used.");
    public static final Option<Boolean> CACHE_MISSING_KEY =
            Option.of(
                    "lookup.partial-cache.cache-missing-key",
                    Parsers::bool,
                    "true",
                    "Whether an answer without rows is kept too.");
    public static final Option<Reload> RELOAD =
            Option.of(
                    "lookup.full-cache.reload-strategy",
                    Parsers.oneOf(Reload.class),
                    "PERIODIC",
                    "PERIODIC loads a full cache at an interval, and TIMED at a time of day.");
    public static final Option<Duration> RELOAD_INTERVAL =
            Option.withoutDefault(
                    "lookup.full-cache.periodic-reload.interval",
                    POSITIVE,
                    "The time between two loads of the full cache, such as 10min. PERIODIC needs it.");
    public static final Option<ScheduleMode> RELOAD_MODE =
            Option.of(
                    "lookup.full-cache.periodic-reload.schedule-mode",
                    Parsers.oneOf(ScheduleMode.class),
                    "FIXED_DELAY",
                    "The interval counts from the end of a load, or with FIXED_RATE from its start.");
    public static final Option<TemporalAccessor> RELOAD_TIME =
            Option.withoutDefault(
                    "lookup.full-cache.timed-reload.iso-time",
                    LookupOptions::timeOfDay,
                    "The time of day at which the full cache is loaded, such as 10:15, 10:15Z or 10:15+07:00. TIMED needs it.");
    public static final Option<Integer> RELOAD_DAYS =
            Option.of(
                    "lookup.full-cache.timed-reload.interval-in-days",
                    Parsers.intBetween(1, 36_500),
                    "1",
                    "The days between two timed loads.");

    public static final OptionSet ALL =
            new OptionSet(
                    List.of("lookup."),
                    List.of(
                            ASYNC,
                            MAX_RETRIES,
                            CACHE,
                            MAX_ROWS,
                            EXPIRE_AFTER_WRITE,
                            EXPIRE_AFTER_ACCESS,
                            CACHE_MISSING_KEY,
                            RELOAD,
                            RELOAD_INTERVAL,
                            RELOAD_MODE,
                            RELOAD_TIME,
                            RELOAD_DAYS),
                    List.of(),
                    List.of(OptionSet.Foreign.unless("lookup.insert-if-not-exists", "false")));

    private LookupOptions() {}

    private static long count(String text) {
        if (!text.matches("\\d{1,18}")) {
            throw new IllegalArgumentException("expected a whole number from 0");
        }
        return Long.parseLong(text);
    }

    private static TemporalAccessor timeOfDay(String text) {
        try {
            return DateTimeFormatter.ISO_TIME.parseBest(text, OffsetTime::from, LocalTime::from);
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException(
                    "expected a time such as 10:15, 10:15Z or 10:15+07:00", e);
        }
    }
}
