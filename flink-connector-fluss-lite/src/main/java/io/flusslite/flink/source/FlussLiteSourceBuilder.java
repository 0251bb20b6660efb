package io.flusslite.flink.source;

import io.flusslite.client.ClientOptions;
import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.api.PublicApi;
import io.flusslite.common.config.Option;
import io.flusslite.common.config.OptionSet;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.filter.Condition;
import io.flusslite.common.filter.Filter;
import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.CatalogMessages;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableInfo;
import io.flusslite.flink.row.Metadata;
import io.flusslite.flink.source.reader.View;
import io.flusslite.flink.source.state.StartupMode;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds a {@link FlussLiteSource}. The servers, the table and a schema are required. */
@PublicApi
public final class FlussLiteSourceBuilder<T> {
    private static final OptionSet OPTIONS = SourceOptions.ALL.and(ClientOptions.ALL);
    private static final OptionSet NO_OTHER_KEYS =
            new OptionSet(List.of(""), List.of(), List.of(), List.of());

    private final Map<String, String> options = new TreeMap<>();
    private String database = CatalogMessages.DEFAULT_DATABASE;
    private @Nullable String table;
    private @Nullable List<String> fields;
    private @Nullable FlussLiteDeserializationSchema<T> schema;
    private ZoneId zone = ZoneId.systemDefault();
    private List<Metadata> metadata = List.of();
    private Condition filter = Condition.allOf(List.of());
    private Filtering filtering = Filtering.PARTITIONS;
    private long limit = Output.NO_LIMIT;

    FlussLiteSourceBuilder() {}

    public FlussLiteSourceBuilder<T> setBootstrapServers(String servers) {
        return setOption(ClientOptions.BOOTSTRAP_SERVERS.key(), servers);
    }

    /** By default {@code fluss}. */
    public FlussLiteSourceBuilder<T> setDatabase(String name) {
        database = name;
        return this;
    }

    /** A table, or the virtual table {@code NAME$changelog} or {@code NAME$binlog}. */
    public FlussLiteSourceBuilder<T> setTable(String name) {
        table = name;
        return this;
    }

    /** Where a job without state begins. By default {@link OffsetsInitializer#full}. */
    public FlussLiteSourceBuilder<T> setStartingOffsets(OffsetsInitializer start) {
        start.timestampMillis()
                .ifPresent(
                        millis ->
                                setOption(
                                        SourceOptions.STARTUP_TIMESTAMP.key(),
                                        Long.toString(millis)));
        return setOption(SourceOptions.STARTUP_MODE.key(), start.mode().name());
    }

    /**
     * Ends the read at {@link OffsetsInitializer#latest}, or before a {@link
     * OffsetsInitializer#timestamp}. With the first, a {@code full} read of a primary-key table is
     * its current rows, as inserts.
     */
    public FlussLiteSourceBuilder<T> setBounded(OffsetsInitializer stop) {
        if (stop.mode() != StartupMode.LATEST && stop.mode() != StartupMode.TIMESTAMP) {
            throw FlussLiteException.invalid(
                    "A read cannot end where a table begins. Give setBounded OffsetsInitializer.latest() or timestamp(...).");
        }
        stop.timestampMillis()
                .ifPresent(
                        millis ->
                                setOption(
                                        SourceOptions.BOUNDED_TIMESTAMP.key(),
                                        Long.toString(millis)));
        return setOption(
                SourceOptions.BOUNDED_MODE.key(),
                stop.mode() == StartupMode.LATEST ? "latest-offset" : "timestamp");
    }

    /** Fields to emit after the columns. */
    public FlussLiteSourceBuilder<T> setMetadata(Metadata... items) {
        metadata = List.of(items);
        return this;
    }

    /**
     * Emits only the rows that match, and reads as little else as it can. It names the stored
     * table's columns, which need not be projected.
     */
    public FlussLiteSourceBuilder<T> setFilter(Condition condition) {
        return setFilter(condition, Filtering.ROWS);
    }

    /** Likewise, but more coarsely, for a job that filters the rows itself. */
    public FlussLiteSourceBuilder<T> setFilter(Condition condition, Filtering level) {
        filter = condition;
        filtering = level;
        return this;
    }

    /** Ends each reader of a bounded read after so many records, counted from its last start. */
    public FlussLiteSourceBuilder<T> setLimit(long records) {
        if (records < 0) {
            throw FlussLiteException.invalid("A limit cannot be %d. Give 0 or more.", records);
        }
        limit = records;
        return this;
    }

    /** The columns to emit, in this order, and perhaps none. By default all. */
    public FlussLiteSourceBuilder<T> setProjectedFields(String... names) {
        return setProjectedFields(List.of(names));
    }

    public FlussLiteSourceBuilder<T> setProjectedFields(List<String> names) {
        fields = List.copyOf(names);
        return this;
    }

    public FlussLiteSourceBuilder<T> setDeserializationSchema(
            FlussLiteDeserializationSchema<T> newSchema) {
        schema = newSchema;
        return this;
    }

    /** See {@link SourceOptions#LEASE_ID}. */
    public FlussLiteSourceBuilder<T> setLeaseId(String name) {
        return setOption(SourceOptions.LEASE_ID.key(), name);
    }

    /** See {@link SourceOptions#LEASE_DURATION}. */
    public FlussLiteSourceBuilder<T> setLeaseDuration(Duration duration) {
        return setOption(SourceOptions.LEASE_DURATION.key(), duration.toMillis() + "ms");
    }

    /** The zone in which {@code scan.startup.timestamp} is read. By default this JVM's. */
    public FlussLiteSourceBuilder<T> setTimeZone(ZoneId newZone) {
        zone = newZone;
        return this;
    }

    /** Sets one of {@link SourceOptions} or {@link ClientOptions}. Any other key is refused. */
    public FlussLiteSourceBuilder<T> setOption(String key, String value) {
        if (SourceOptions.SQL_ONLY.stream().anyMatch(option -> option.key().equals(key))) {
            throw FlussLiteException.invalid(
                    "Option '%s' is for SQL. Set the parallelism and uid on the stream, and watermarks"
                            + " with a WatermarkStrategy.",
                    key);
        }
        OPTIONS.and(NO_OTHER_KEYS).validate(Map.of(key, value));
        options.put(key, value);
        return this;
    }

    /** Sets a table's options at once. Keys of other areas, such as a sink's, may be among them. */
    public FlussLiteSourceBuilder<T> setOptions(Map<String, String> settings) {
        OPTIONS.validate(settings);
        options.putAll(settings);
        return this;
    }

    /** Looks the table up on the server, and checks every setting against it. */
    public FlussLiteSource<T> build() {
        if (table == null) {
            throw FlussLiteException.invalid("The source has no table. Call setTable.");
        }
        if (schema == null) {
            throw FlussLiteException.invalid(
                    "The source has no schema. Call setDeserializationSchema, for example with"
                            + " FlussLiteDeserializationSchema.row().");
        }
        requireTime(
                SourceOptions.STARTUP_MODE, StartupMode.TIMESTAMP, SourceOptions.STARTUP_TIMESTAMP);
        requireTime(
                SourceOptions.BOUNDED_MODE,
                SourceOptions.BoundedMode.TIMESTAMP,
                SourceOptions.BOUNDED_TIMESTAMP);
        TableInfo info;
        try (FlussLiteClient client = FlussLiteClient.connect(options)) {
            info = client.admin().table(View.storedPath(database, table));
        }

        View view = View.of(table);
        List<String> names = fields == null ? neededBy(schema, view.schema(info)) : fields;
        Output output =
                new Output(
                        view,
                        names,
                        metadata,
                        Json.write(filter.bind(info.schema())),
                        filtering,
                        limit);
        SourceConfig config =
                new SourceConfig(Json.write(info), output, new TreeMap<>(options), zone);
        requireConsistent(config);
        schema.check(config.rowType());
        return new FlussLiteSource<>(config, schema);
    }

    /** A schema may match a field to metadata too, which is no column to ask for. */
    private List<String> neededBy(FlussLiteDeserializationSchema<T> reader, Schema readable) {
        List<String> columns = readable.columns().stream().map(Column::name).toList();
        List<String> available =
                Stream.concat(columns.stream(), metadata.stream().map(Metadata::key))
                        .distinct()
                        .toList();
        return reader.neededColumns(available).orElse(columns).stream()
                .filter(columns::contains)
                .toList();
    }

    private <M> void requireTime(Option<M> mode, M byTime, Option<?> time) {
        if (mode.get(options).equals(byTime)) {
            time.get(options);
        } else if (options.containsKey(time.key()) && !options.containsKey(mode.key())) {
            throw FlussLiteException.invalid(
                    "Option '%s' needs '%s' = 'timestamp'. Set that too.", time.key(), mode.key());
        }
    }

    private static void requireConsistent(SourceConfig config) {
        if (config.output().limit() != Output.NO_LIMIT && !config.bounded()) {
            throw FlussLiteException.invalid(
                    "Only a bounded read can have a limit. Call setBounded.");
        }
        if (config.output().view() == View.BINLOG
                && !config.output().filter().equals(Filter.EVERY_ROW)) {
            throw FlussLiteException.invalid(
                    "A binlog's record has two rows, so it takes no filter. Filter the stream, or read the $changelog.");
        }
        if (config.scan().stopTimestampMillis().orElse(0) > System.currentTimeMillis()) {
            throw FlussLiteException.invalid(
                    "Option '%s' is in the future, so the read's end is not known yet. Give a past time, or end at 'latest-offset'.",
                    SourceOptions.BOUNDED_TIMESTAMP.key());
        }
    }
}
