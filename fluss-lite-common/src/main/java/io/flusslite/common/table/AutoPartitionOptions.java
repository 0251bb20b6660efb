package io.flusslite.common.table;

import io.flusslite.common.config.Option;
import io.flusslite.common.config.OptionSet;
import io.flusslite.common.config.Parsers;
import io.flusslite.common.type.Limits;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.List;

/** The options of {@link AutoPartitioning}, under Apache Fluss's names. */
public final class AutoPartitionOptions {
    public static final Option<Boolean> ENABLED =
            Option.of(
                    "table.auto-partition.enabled",
                    Parsers::bool,
                    "false",
                    "Whether partitions are made and dropped as time passes.");

    public static final Option<String> KEY =
            Option.withoutDefault(
                    "table.auto-partition.key",
                    Parsers::text,
                    "The partition column that holds the time. Required if there are several.");

    public static final Option<PartitionUnit> TIME_UNIT =
            Option.of(
                    "table.auto-partition.time-unit",
                    Parsers.oneOf(PartitionUnit.class),
                    "DAY",
                    "What one partition spans: HOUR, DAY, MONTH, QUARTER or YEAR, named yyyyMMddHH, yyyyMMdd, yyyyMM, yyyyQ and yyyy.");

    public static final Option<ZoneId> TIME_ZONE =
            Option.withoutDefault(
                    "table.auto-partition.time-zone",
                    AutoPartitionOptions::zone,
                    "The zone of the names. By default the coordinator's, so set it if the nodes' zones differ.");

    public static final Option<Integer> PRECREATE =
            Option.of(
                    "table.auto-partition.num-precreate",
                    Parsers.intBetween(0, Limits.MAX_PRECREATED_PARTITIONS),
                    "2",
                    "How many partitions are made ahead, counting the current one. With several partition columns none are: writes create them.");

    public static final Option<Integer> RETENTION =
            Option.of(
                    "table.auto-partition.num-retention",
                    Parsers.intBetween(-1, Limits.MAX_BUCKETS),
                    "7",
                    "How many spans before the current one are kept. With -1, all.");

    static final OptionSet ALL =
            new OptionSet(
                    List.of(),
                    List.of(ENABLED, KEY, TIME_UNIT, TIME_ZONE, PRECREATE, RETENTION),
                    List.of(),
                    List.of());

    private AutoPartitionOptions() {}

    private static ZoneId zone(String text) {
        try {
            return ZoneId.of(text, ZoneId.SHORT_IDS);
        } catch (DateTimeException e) {
            throw new IllegalArgumentException(
                    "expected a zone such as UTC, Europe/Vienna or +08:00", e);
        }
    }
}
