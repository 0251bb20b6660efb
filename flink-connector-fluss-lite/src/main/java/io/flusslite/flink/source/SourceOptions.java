package io.flusslite.flink.source;

import io.flusslite.common.config.Option;
import io.flusslite.common.config.OptionSet;
import io.flusslite.common.config.Parsers;
import io.flusslite.common.table.TablePath;
import io.flusslite.flink.source.reader.DataLossPolicy;
import io.flusslite.flink.source.state.StartupMode;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The options of a source, in SQL and in {@link FlussLiteSourceBuilder#setOption}. */
public final class SourceOptions {
    /** Where a read ends. */
    public enum BoundedMode {
        UNBOUNDED,
        /** Where each bucket ended when the read began. */
        LATEST_OFFSET,
        /** Before the first record that was committed at or after a time. */
        TIMESTAMP
    }

    public static final Option<StartupMode> STARTUP_MODE =
            Option.of(
                    "scan.startup.mode",
                    Parsers.oneOf(StartupMode.class),
                    "full",
                    "Where a job without state begins: full, earliest, latest or timestamp.");

    /** Its value is an instant once it is given the session's time zone. */
    public static final Option<Function<ZoneId, Instant>> STARTUP_TIMESTAMP =
            Option.withoutDefault(
                    "scan.startup.timestamp",
                    SourceOptions::timestamp,
                    "The commit time at which the mode timestamp begins: epoch milliseconds, or"
                            + " yyyy-MM-dd HH:mm:ss in the session's time zone.");

    public static final Option<BoundedMode> BOUNDED_MODE =
            Option.of(
                    "scan.bounded.mode",
                    Parsers.oneOf(BoundedMode.class),
                    "unbounded",
                    "Where a streaming read ends: unbounded, latest-offset or timestamp.");

    public static final Option<Function<ZoneId, Instant>> BOUNDED_TIMESTAMP =
            Option.withoutDefault(
                    "scan.bounded.timestamp",
                    SourceOptions::timestamp,
                    "The commit time before which the mode timestamp ends, written as scan.startup.timestamp is.");

    public static final Option<Duration> DISCOVERY_INTERVAL =
            Option.of(
                    "scan.partition.discovery.interval",
                    Parsers::duration,
                    "1min",
                    "How often to look for new partitions. Zero or less means never.");

    public static final Option<String> LEASE_ID =
            Option.withoutDefault(
                    "scan.kv.snapshot.lease.id",
                    name -> TablePath.requireName("lease", Parsers.text(name)),
                    "The name of the source's lease in listings. Jobs may share one. By default random, and kept across restores.");

    public static final Option<Duration> LEASE_DURATION =
            Option.withoutDefault(
                    "scan.kv.snapshot.lease.duration",
                    Parsers.durationOfAtLeast(Duration.ofSeconds(1)),
                    "How long the lease outlives a stopped job, at least 1s. A running job renews it. By default the server's kv.snapshot.lease.default-duration.");

    public static final Option<DataLossPolicy> ON_DATA_LOSS =
            Option.of(
                    "scan.on-data-loss",
                    Parsers.oneOf(DataLossPolicy.class),
                    "fail",
                    "What to do when unread log is no longer retained: fail, or skip it.");

    public static final Option<Boolean> DIRECT_READ =
            Option.of(
                    "scan.remote.direct-read",
                    Parsers::bool,
                    "false",
                    "Whether to read the remote log through Flink's file systems, not the server. Every TaskManager then needs the plugin and credentials for remote.data.dir, or the folder at the same path. Snapshots still come through the server.");

    public static final Option<Integer> PARALLELISM =
            Option.withoutDefault(
                    "scan.parallelism",
                    Parsers.intBetween(1, Short.MAX_VALUE + 1),
                    "The source's parallelism in SQL. By default the job's. A batch job infers it: one for each 100,000 rows, up to the buckets that have rows.");

    public static final Option<String> UID =
            Option.withoutDefault(
                    "scan.uid",
                    Parsers::text,
                    "The source operator's uid in SQL, by which a changed query finds its state. In a compiled plan, Flink gives the source the plan's uid instead.");

    /** Applied by the planner, which the DataStream API does not have. */
    static final List<Option<?>> SQL_ONLY =
            List.of(
                    PARALLELISM,
                    UID,
                    ofFlink("scan.watermark.emit.strategy"),
                    ofFlink("scan.watermark.idle-timeout"),
                    ofFlink("scan.watermark.alignment.group"),
                    ofFlink("scan.watermark.alignment.max-drift"),
                    ofFlink("scan.watermark.alignment.update-interval"));

    public static final OptionSet ALL =
            new OptionSet(
                    List.of("scan."),
                    Stream.concat(
                                    Stream.of(
                                            STARTUP_MODE,
                                            STARTUP_TIMESTAMP,
                                            BOUNDED_MODE,
                                            BOUNDED_TIMESTAMP,
                                            DISCOVERY_INTERVAL,
                                            LEASE_ID,
                                            LEASE_DURATION,
                                            ON_DATA_LOSS,
                                            DIRECT_READ),
                                    SQL_ONLY.stream())
                            .toList(),
                    OptionSet.Foreign.all("scan.split.assignment.batch-size"),
                    List.of());

    private SourceOptions() {}

    private static Option<String> ofFlink(String key) {
        return Option.withoutDefault(key, Parsers::text, "Flink's option of that name.");
    }

    private static Function<ZoneId, Instant> timestamp(String text) {
        if (text.matches("\\d{1,18}")) {
            Instant instant = Instant.ofEpochMilli(Long.parseLong(text));
            return zone -> instant;
        }
        String expected = "expected epoch milliseconds, or a time such as 2030-01-02 03:04:05";
        if (!text.matches("\\d{4}-.*")) {
            throw new IllegalArgumentException(expected);
        }
        try {
            LocalDateTime time = LocalDateTime.parse(text.replace(' ', 'T'));
            return zone -> time.atZone(zone).toInstant();
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException(expected, e);
        }
    }
}
