package io.flusslite.common.table;

import io.flusslite.common.config.Option;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.type.DataType;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Which partitions a table should have at a time, and which it should have no longer.
 *
 * <p>Spans are those of the zone's wall clock. An hour that is repeated is one span, and one that
 * is skipped is none. A partition whose value is no span's name is never touched.
 */
public final class AutoPartitioning {
    private final int position;
    private final boolean isDate;
    private final PartitionUnit unit;
    private final Optional<ZoneId> zone;
    private final int precreate;
    private final int retention;

    private AutoPartitioning(
            Schema schema, List<String> partitionKey, Map<String, String> options) {
        position = position(partitionKey, options);
        unit = AutoPartitionOptions.TIME_UNIT.get(options);
        zone = AutoPartitionOptions.TIME_ZONE.find(options);
        precreate = precreate(partitionKey, options);
        retention = AutoPartitionOptions.RETENTION.get(options);
        Column column = schema.columns().get(schema.indexOf(partitionKey.get(position)));
        isDate = column.type().kind() == DataType.Kind.DATE;
        if (!holdsNames(column.type())) {
            throw FlussLiteException.invalid(
                    "Partition column '%s' has type %s, which does not fit %s, the name of an automatic partition by %s. Use STRING or INT, or DATE with the unit DAY.",
                    column.name(), column.type(), unit.form(), unit);
        }
    }

    /** Empty unless it is enabled. Throws if the options do not fit the table. */
    static Optional<AutoPartitioning> of(
            Schema schema, List<String> partitionKey, Map<String, String> options) {
        return AutoPartitionOptions.ENABLED.get(options)
                ? Optional.of(new AutoPartitioning(schema, partitionKey, options))
                : Optional.empty();
    }

    /** The fewest partitions that the table needs room for. */
    public int partitionsAtOnce() {
        return Math.max(retention, 0) + Math.max(precreate, 1);
    }

    /** The values of the partitions that should exist, the current one first. */
    public List<List<String>> due(long nowMillis, ZoneId defaultZone) {
        ZoneId at = zone.orElse(defaultZone);
        return Stream.iterate(current(nowMillis, at), start -> step(start, 1, at))
                .limit(precreate)
                .map(start -> List.of(name(start)))
                .toList();
    }

    /** Tells, by its values, whether a partition is past retention. */
    public Predicate<List<String>> expired(long nowMillis, ZoneId defaultZone) {
        if (retention < 0) {
            return values -> false;
        }
        LocalDateTime oldest = oldestKept(nowMillis, zone.orElse(defaultZone));
        return values -> parse(values.get(position)).filter(oldest::isAfter).isPresent();
    }

    /** Throws PARTITION_EXPIRED if the partition is past retention. */
    public void requireKept(List<String> values, long nowMillis, ZoneId defaultZone) {
        if (expired(nowMillis, defaultZone).test(values)) {
            throw FlussLiteException.of(
                    ErrorCode.PARTITION_EXPIRED,
                    "Partition %s is past retention, which keeps none before %s. Filter out rows that are this late, or raise '%s' from %d.",
                    values,
                    name(oldestKept(nowMillis, zone.orElse(defaultZone))),
                    AutoPartitionOptions.RETENTION.key(),
                    retention);
        }
    }

    private LocalDateTime oldestKept(long nowMillis, ZoneId at) {
        LocalDateTime start = current(nowMillis, at);
        for (int i = 0; i < retention; i++) {
            start = step(start, -1, at);
        }
        return start;
    }

    private LocalDateTime current(long nowMillis, ZoneId at) {
        return unit.start(LocalDateTime.ofInstant(Instant.ofEpochMilli(nowMillis), at));
    }

    private LocalDateTime step(LocalDateTime start, int direction, ZoneId at) {
        LocalDateTime next = unit.plus(start, direction);
        ZoneOffsetTransition change = at.getRules().getTransition(next);
        boolean skipped =
                change != null
                        && change.isGap()
                        && !change.getDateTimeAfter().isBefore(unit.plus(next, 1));
        return skipped ? step(next, direction, at) : next;
    }

    private String name(LocalDateTime start) {
        return isDate ? start.toLocalDate().toString() : unit.name(start);
    }

    private Optional<LocalDateTime> parse(String value) {
        return isDate ? Optional.of(LocalDate.parse(value).atStartOfDay()) : unit.parse(value);
    }

    private boolean holdsNames(DataType type) {
        int digits = unit.form().length();
        return switch (type.kind()) {
            case VARCHAR -> type.precision() >= digits;
            case CHAR -> type.precision() == digits;
            case INT, BIGINT -> true;
            case SMALLINT -> unit == PartitionUnit.QUARTER || unit == PartitionUnit.YEAR;
            case DATE -> unit == PartitionUnit.DAY;
            default -> false;
        };
    }

    private static int position(List<String> partitionKey, Map<String, String> options) {
        if (partitionKey.isEmpty()) {
            throw FlussLiteException.invalid(
                    "Option '%s' needs a partitioned table. Add PARTITIONED BY, or remove the option.",
                    AutoPartitionOptions.ENABLED.key());
        }
        Option<String> key = AutoPartitionOptions.KEY;
        String name =
                partitionKey.size() == 1
                        ? key.find(options).orElse(partitionKey.get(0))
                        : key.get(options);
        if (!partitionKey.contains(name)) {
            throw FlussLiteException.invalid(
                    "Option '%s' cannot be '%s': expected one of the partition columns %s.",
                    key.key(), name, partitionKey);
        }
        return partitionKey.indexOf(name);
    }

    private static int precreate(List<String> partitionKey, Map<String, String> options) {
        Option<Integer> count = AutoPartitionOptions.PRECREATE;
        if (partitionKey.size() == 1) {
            return count.get(options);
        }
        if (options.containsKey(count.key()) && count.get(options) > 0) {
            throw FlussLiteException.invalid(
                    "Partitions by %s cannot be made ahead, as only their time is known. Remove '%s': writes create them.",
                    partitionKey, count.key());
        }
        return 0;
    }
}
