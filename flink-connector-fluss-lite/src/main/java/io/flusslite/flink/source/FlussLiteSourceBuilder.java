package io.flusslite.flink.source;

import io.flusslite.client.ClientOptions;
import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.config.OptionSet;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.CatalogMessages;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.flink.row.FlinkTypes;
import io.flusslite.flink.source.state.StartupMode;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Builds a {@link FlussLiteSource}. The servers, the table and a schema are required. */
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
    private boolean bounded;

    FlussLiteSourceBuilder() {}

    public FlussLiteSourceBuilder<T> setBootstrapServers(String servers) {
        return setOption(ClientOptions.BOOTSTRAP_SERVERS.key(), servers);
    }

    /** By default {@code fluss}. */
    public FlussLiteSourceBuilder<T> setDatabase(String name) {
        database = name;
        return this;
    }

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
     * Ends the read at {@link OffsetsInitializer#latest}. A bounded {@code full} read of a
     * primary-key table is its current rows, as inserts.
     */
    public FlussLiteSourceBuilder<T> setBounded(OffsetsInitializer stop) {
        if (stop.mode() != StartupMode.LATEST) {
            throw new FlussLiteException(
                    ErrorCode.UNSUPPORTED,
                    "This version of fluss-lite ends a bounded read only at the end of the table."
                            + " Use setBounded(OffsetsInitializer.latest()).");
        }
        bounded = true;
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
        requireStartTime();
        TableInfo info;
        try (FlussLiteClient client = FlussLiteClient.connect(options)) {
            info = client.admin().table(new TablePath(database, table));
        }
        List<String> all = info.schema().columns().stream().map(Column::name).toList();
        List<String> names = fields == null ? schema.neededColumns(all).orElse(all) : fields;
        schema.check(FlinkTypes.rowType(info.schema().select(names)));
        return new FlussLiteSource<>(
                new SourceConfig(Json.write(info), names, new TreeMap<>(options), zone, bounded),
                schema);
    }

    private void requireStartTime() {
        String modeKey = SourceOptions.STARTUP_MODE.key();
        String timeKey = SourceOptions.STARTUP_TIMESTAMP.key();
        if (SourceOptions.STARTUP_MODE.get(options) == StartupMode.TIMESTAMP) {
            SourceOptions.STARTUP_TIMESTAMP.get(options);
        } else if (options.containsKey(timeKey) && !options.containsKey(modeKey)) {
            throw FlussLiteException.invalid(
                    "Option '%s' needs '%s' = 'timestamp'. Set that too.", timeKey, modeKey);
        }
    }
}
