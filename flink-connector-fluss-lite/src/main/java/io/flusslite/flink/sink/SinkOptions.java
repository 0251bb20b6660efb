package io.flusslite.flink.sink;

import io.flusslite.common.config.Option;
import io.flusslite.common.config.OptionSet;
import io.flusslite.common.config.Parsers;
import java.time.Duration;
import java.util.List;

/** The options of a job that writes a table. */
public final class SinkOptions {
    /** How rows reach the writers. */
    public enum DistributionMode {
        /** BUCKET if the table has a primary key or a bucket key, and otherwise NONE. */
        AUTO,
        /** As the stream has them. Keeping each key in one subtask is then up to the job. */
        NONE,
        /** By the hash of the bucket key. */
        BUCKET
    }

    /** What a primary-key table asks of the SQL planner. */
    public enum ChangelogMode {
        /** Every kind of change, so that an update may change the key. */
        RETRACT,
        /** No -U, and deletes that may have only their key. */
        UPSERT
    }

    /** What a recovery does to the rows after the last checkpoint. */
    public enum Guarantee {
        /** They are visible at once, and are written again. */
        AT_LEAST_ONCE,
        /** They become visible only when their checkpoint completes. */
        EXACTLY_ONCE
    }

    public static final Option<Guarantee> DELIVERY_GUARANTEE =
            Option.of(
                    "sink.delivery-guarantee",
                    Parsers.oneOf(Guarantee.class),
                    "at-least-once",
                    "With exactly-once, rows become visible when their checkpoint completes.");

    /** What a -D does to an aggregation table. */
    public enum AggregationDelete {
        /** Takes the row's values back, as a -U does. */
        RETRACT,
        /** Removes the key's row, as far as table.delete.behavior allows. */
        REMOVE
    }

    public static final Option<AggregationDelete> AGGREGATION_DELETE =
            Option.of(
                    "sink.aggregation.on-delete",
                    Parsers.oneOf(AggregationDelete.class),
                    "RETRACT",
                    "Whether a -D takes its values out of an aggregation table's row, or with REMOVE removes the row.");
    public static final Option<ChangelogMode> CHANGELOG_MODE =
            Option.of(
                    "sink.changelog-mode",
                    Parsers.oneOf(ChangelogMode.class),
                    "RETRACT",
                    "In SQL, UPSERT lets an upsert source's rows through as they are.");

    public static final Option<Boolean> IGNORE_DELETE =
            Option.of(
                    "sink.ignore-delete",
                    Parsers::bool,
                    "false",
                    "Drops -D and -U rows, so that nothing is ever removed from the table. A log table then takes an updating query, and keeps each version.");

    public static final Option<DistributionMode> DISTRIBUTION_MODE =
            Option.of(
                    "sink.distribution-mode",
                    Parsers.oneOf(DistributionMode.class),
                    "AUTO",
                    "BUCKET shuffles rows by their bucket key, NONE does not, and AUTO does if the table has such a key. Writers get equal shares of the keys, however many buckets there are.");

    public static final Option<Integer> PARALLELISM =
            Option.withoutDefault(
                    "sink.parallelism",
                    Parsers.intBetween(1, Short.MAX_VALUE + 1),
                    "The number of writers in SQL. By default the parallelism of their input.");

    public static final Option<String> UID =
            Option.withoutDefault(
                    "sink.uid",
                    Parsers::text,
                    "Begins the uids of the sink's operators in SQL, by which a changed query finds their state.");

    /** Applied by the planner, which the DataStream API does not have. */
    public static final List<Option<?>> SQL_ONLY = List.of(PARALLELISM, UID);

    public static final Option<Duration> UPDATE_BEFORE_TIMEOUT =
            Option.of(
                    "sink.update-before.timeout",
                    Parsers.durationOfAtLeast(Duration.ZERO),
                    "2s",
                    "How long a -U waits for a row with its key before it deletes that key. With 0 it deletes at once.");

    public static final OptionSet ALL =
            new OptionSet(
                    List.of("sink."),
                    List.of(
                            DELIVERY_GUARANTEE,
                            CHANGELOG_MODE,
                            IGNORE_DELETE,
                            AGGREGATION_DELETE,
                            DISTRIBUTION_MODE,
                            PARALLELISM,
                            UID,
                            UPDATE_BEFORE_TIMEOUT),
                    OptionSet.Foreign.all("sink.producer-id"),
                    List.of(OptionSet.Foreign.unless("sink.bucket-shuffle", "true")));

    private SinkOptions() {}
}
