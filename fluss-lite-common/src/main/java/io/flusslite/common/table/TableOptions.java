package io.flusslite.common.table;

import io.flusslite.common.config.Option;
import io.flusslite.common.config.OptionSet;
import io.flusslite.common.config.Parsers;
import io.flusslite.common.type.Limits;
import java.time.Duration;
import java.util.List;

/** The options that belong to a table, as opposed to a job that reads or writes it. */
public final class TableOptions {
    public static final Option<Integer> BUCKET_NUM =
            Option.withoutDefault(
                    "bucket.num",
                    Parsers.intBetween(1, Limits.MAX_BUCKETS),
                    "Buckets in each partition, or DISTRIBUTED INTO n BUCKETS. By default the server's default.bucket.number.");

    public static final Option<List<String>> BUCKET_KEY =
            Option.withoutDefault(
                    "bucket.key",
                    Parsers::names,
                    "The columns whose hash picks a row's bucket, or DISTRIBUTED BY. By default the primary key less the partition key; a log table without one fills buckets in turn.");

    public static final Option<Duration> LOG_TTL =
            Option.of(
                    "table.log.ttl",
                    Parsers.durationOfAtLeast(Duration.ofMillis(1)),
                    "7d",
                    "How long the log is kept, unless a lease or the newest snapshot needs it.");

    public static final Option<Compression> LOG_COMPRESSION =
            Option.of(
                    "table.log.compression",
                    Parsers.oneOf(Compression.class),
                    "AUTO",
                    "General compression on top of the column encodings: AUTO, NONE, LZ4_FRAME or"
                            + " ZSTD.");

    public static final Option<Compression> FLUSS_LOG_COMPRESSION =
            Option.withoutDefault(
                    "table.log.arrow.compression.type",
                    Parsers.oneOf(Compression.class),
                    "Apache Fluss's name for table.log.compression.");

    public static final Option<Integer> LOCAL_SEGMENTS =
            Option.of(
                    "table.log.tiered.local-segments",
                    Parsers.intBetween(1, Integer.MAX_VALUE),
                    "2",
                    "How many of a bucket's newest log segments stay on the local disk. The others are read from the remote tier.");

    public static final Option<Duration> KV_TTL =
            Option.withoutDefault(
                    "table.kv.ttl",
                    Parsers.durationOfAtLeast(Duration.ofMillis(1)),
                    "How long a primary-key table keeps a row after its last write. By default for ever.");
    public static final Option<KvCompression> KV_COMPRESSION =
            Option.of(
                    "table.kv.compression",
                    Parsers.oneOf(KvCompression.class),
                    "LZ4",
                    "The compression of a primary-key table's store: NONE, LZ4 or ZSTD.");

    public static final Option<Integer> REPLICATION_FACTOR =
            Option.withoutDefault(
                    "table.replication.factor",
                    Parsers.intBetween(1, Limits.MAX_REPLICAS),
                    "How many nodes have a copy of each bucket, up to 9. Altering it adds or removes copies. By default the server's default.replication.factor.");
    public static final Option<Boolean> KV_STANDBY =
            Option.of(
                    "table.kv.standby-replica.enabled",
                    Parsers::bool,
                    "true",
                    "Whether followers keep a primary-key table's store up to date, so that they take over at once.");

    public static final Option<MergeEngine> MERGE_ENGINE =
            Option.withoutDefault(
                    "table.merge-engine",
                    Parsers.oneOf(MergeEngine.class),
                    "first_row, versioned or aggregation. By default the last row of each key is kept.");
    public static final Option<String> VERSION_COLUMN =
            Option.withoutDefault(
                    "table.merge-engine.versioned.ver-column",
                    Parsers::text,
                    "The column by which a versioned table tells the newer of two rows.");
    public static final Option<ChangelogImage> CHANGELOG_IMAGE =
            Option.of(
                    "table.changelog.image",
                    Parsers.oneOf(ChangelogImage.class),
                    "FULL",
                    "FULL logs an update as -U and +U, and WAL as +U alone.");
    public static final Option<DeleteBehavior> DELETE_BEHAVIOR =
            Option.withoutDefault(
                    "table.delete.behavior",
                    Parsers.oneOf(DeleteBehavior.class),
                    "What the server does with a -D or -U: allow, ignore, or refuse it with disable. By default allow, and with a merge engine ignore. A first_row table cannot allow.");

    /** Stored rows and running jobs rely on these, so they are fixed when the table is created. */
    public static final List<Option<?>> UNALTERABLE =
            List.of(
                    BUCKET_NUM,
                    BUCKET_KEY,
                    MERGE_ENGINE,
                    VERSION_COLUMN,
                    CHANGELOG_IMAGE,
                    DELETE_BEHAVIOR);

    public static final OptionSet ALL =
            new OptionSet(
                            List.of("table.", "bucket."),
                            List.of(
                                    BUCKET_NUM,
                                    BUCKET_KEY,
                                    LOG_TTL,
                                    LOG_COMPRESSION,
                                    FLUSS_LOG_COMPRESSION,
                                    LOCAL_SEGMENTS,
                                    KV_TTL,
                                    KV_COMPRESSION,
                                    MERGE_ENGINE,
                                    VERSION_COLUMN,
                                    CHANGELOG_IMAGE,
                                    DELETE_BEHAVIOR,
                                    REPLICATION_FACTOR,
                                    KV_STANDBY),
                            OptionSet.Foreign.all(
                                    "table.log.format",
                                    "table.kv.format",
                                    "table.kv.format-version",
                                    "table.log.arrow.compression.zstd.level"),
                            List.of(
                                    OptionSet.Foreign.unless("table.datalake.*", "false"),
                                    OptionSet.Foreign.of("table.auto-increment.*"),
                                    OptionSet.Foreign.of("auto-increment.fields")))
                    .and(AutoPartitionOptions.ALL);

    private TableOptions() {}
}
