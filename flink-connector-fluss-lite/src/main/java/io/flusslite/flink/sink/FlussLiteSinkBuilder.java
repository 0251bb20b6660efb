package io.flusslite.flink.sink;

import io.flusslite.client.ClientOptions;
import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.api.PublicApi;
import io.flusslite.common.config.Option;
import io.flusslite.common.config.OptionSet;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.CatalogMessages;
import io.flusslite.common.table.DeleteBehavior;
import io.flusslite.common.table.MergeEngine;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.table.WrittenColumns;
import io.flusslite.flink.row.FlinkTypes;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Builds a {@link FlussLiteSink}. The server, the table and a schema must be set. */
@PublicApi
public final class FlussLiteSinkBuilder<T> {
    private static final OptionSet OPTIONS =
            new OptionSet(List.of(""), List.of(), List.of(), List.of())
                    .and(SinkOptions.ALL)
                    .and(ClientOptions.ALL);

    private final Map<String, String> options = new TreeMap<>();
    private String database = CatalogMessages.DEFAULT_DATABASE;
    private @Nullable String table;
    private @Nullable FlussLiteSerializationSchema<T> schema;

    private Optional<List<String>> partialColumns = Optional.empty();

    FlussLiteSinkBuilder() {}

    /** HOST:PORT, or several separated by commas. */
    public FlussLiteSinkBuilder<T> setBootstrapServers(String servers) {
        return setOption(ClientOptions.BOOTSTRAP_SERVERS.key(), servers);
    }

    /** By default {@code fluss}. */
    public FlussLiteSinkBuilder<T> setDatabase(String name) {
        database = name;
        return this;
    }

    public FlussLiteSinkBuilder<T> setTable(String name) {
        table = name;
        return this;
    }

    public FlussLiteSinkBuilder<T> setSerializationSchema(FlussLiteSerializationSchema<T> rows) {
        schema = rows;
        return this;
    }

    /**
     * Updates only these columns, which include the key. What a row has in the others is not sent.
     */
    public FlussLiteSinkBuilder<T> setPartialUpdateColumns(String... columns) {
        return setPartialUpdateColumns(List.of(columns));
    }

    public FlussLiteSinkBuilder<T> setPartialUpdateColumns(List<String> columns) {
        partialColumns = Optional.of(List.copyOf(columns));
        return this;
    }

    /** Sets one of {@link SinkOptions} or {@link ClientOptions}. */
    public FlussLiteSinkBuilder<T> setOption(String key, String value) {
        options.put(key, value);
        return this;
    }

    public FlussLiteSinkBuilder<T> setOptions(Map<String, String> more) {
        options.putAll(more);
        return this;
    }

    /** Checks the options and asks the server for the table, so that mistakes show here. */
    public FlussLiteSink<T> build() {
        if (table == null || schema == null) {
            throw FlussLiteException.invalid(
                    "Call %s before you build the sink.",
                    table == null ? "setTable" : "setSerializationSchema");
        }
        OPTIONS.validate(options);
        for (Option<?> option : SinkOptions.SQL_ONLY) {
            if (options.containsKey(option.key())) {
                throw FlussLiteException.invalid(
                        "Option '%s' is for SQL. Call setParallelism or uid on what sinkTo returns.",
                        option.key());
            }
        }
        TableInfo info;
        try (FlussLiteClient client = FlussLiteClient.connect(options)) {
            info = client.admin().table(new TablePath(database, table));
        }
        if (SinkOptions.DISTRIBUTION_MODE.get(options) == SinkOptions.DistributionMode.BUCKET
                && info.definition().bucketKey().isEmpty()) {
            throw FlussLiteException.invalid(
                    "%s has no primary key or bucket key to shuffle by. Set '%s' to AUTO or NONE.",
                    info.path(), SinkOptions.DISTRIBUTION_MODE.key());
        }
        if (SinkOptions.AGGREGATION_DELETE.get(options) == SinkOptions.AggregationDelete.REMOVE
                && info.definition().merges(MergeEngine.AGGREGATION)
                && info.definition().deleteBehavior() != DeleteBehavior.ALLOW) {
            throw FlussLiteException.invalid(
                    "'%s' = 'REMOVE' needs a table with 'table.delete.behavior' = 'allow', and %s has not. Remove the option.",
                    SinkOptions.AGGREGATION_DELETE.key(), info.path());
        }
        schema.check(FlinkTypes.rowType(info.schema().columns()));
        WrittenColumns written =
                partialColumns
                        .map(names -> WrittenColumns.named(info, names))
                        .orElseGet(() -> WrittenColumns.all(info));
        Target<T> target = new Target<>(written, schema);
        return SinkOptions.DELIVERY_GUARANTEE.get(options) == SinkOptions.Guarantee.EXACTLY_ONCE
                ? new ExactlyOnceSink<>(target, options)
                : new FlussLiteSink<>(target, options);
    }
}
