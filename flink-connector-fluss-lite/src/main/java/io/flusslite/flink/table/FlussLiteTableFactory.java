package io.flusslite.flink.table;

import io.flusslite.client.ClientOptions;
import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.config.OptionSet;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.TablePath;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;

/** Makes sources and sinks, for the catalog's tables and for {@code 'connector' = 'fluss-lite'}. */
public final class FlussLiteTableFactory
        implements DynamicTableSourceFactory, DynamicTableSinkFactory {
    /** Claims every key: outside the catalog there is nowhere to keep a custom property. */
    private static final OptionSet STANDALONE =
            ConnectorOptions.ALL.and(new OptionSet(List.of(""), List.of(), List.of(), List.of()));

    private final Optional<Map<String, String>> catalogOptions;

    /** The factory that Flink finds by its identifier. A table's options then say where it is. */
    public FlussLiteTableFactory() {
        catalogOptions = Optional.empty();
    }

    /**
     * A catalog's factory. The client options come this way and not among each table's own, where
     * SHOW CREATE TABLE would print them and LIKE would copy them.
     */
    public FlussLiteTableFactory(Map<String, String> clientOptions) {
        catalogOptions = Optional.of(Map.copyOf(clientOptions));
    }

    @Override
    public String factoryIdentifier() {
        return ConnectorOptions.IDENTIFIER;
    }

    /** None here: {@link ConnectorOptions} has them, and checks them. */
    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of();
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of();
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context context) {
        DeclaredTable table = resolve(context);
        table.requireReadable();
        return new FlussLiteTableSource(table, context.getConfiguration());
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context context) {
        DeclaredTable table = resolve(context);
        table.requireWritable();
        return new FlussLiteTableSink(table, new SinkInput(context.getConfiguration()));
    }

    private DeclaredTable resolve(Context context) {
        Map<String, String> options = new TreeMap<>(catalogOptions.orElse(Map.of()));
        options.putAll(ConnectorOptions.of(context.getCatalogTable()));
        TablePath path;
        if (catalogOptions.isPresent()) {
            path =
                    new TablePath(
                            context.getObjectIdentifier().getDatabaseName(),
                            context.getObjectIdentifier().getObjectName());
            requireNotRedirected(path, options);
        } else {
            STANDALONE.validate(options);
            path =
                    new TablePath(
                            ConnectorOptions.DATABASE.get(options),
                            ConnectorOptions.TABLE.get(options));
        }
        try (FlussLiteClient client =
                FlussLiteClient.connect(ConnectorOptions.select(options, ClientOptions.ALL))) {
            return new DeclaredTable(
                    context.getCatalogTable(), options, client.admin().table(path));
        }
    }

    /** Throws if the options of a catalog's table name another table. */
    public static void requireNotRedirected(TablePath path, Map<String, String> options) {
        TablePath named =
                new TablePath(
                        options.getOrDefault(ConnectorOptions.DATABASE.key(), path.database()),
                        options.getOrDefault(ConnectorOptions.TABLE.key(), path.table()));
        if (!named.equals(path)) {
            throw FlussLiteException.invalid(
                    "The options 'database' and 'table' name %s, but in a catalog this is %s."
                            + " Remove them, or declare a temporary table.",
                    named, path);
        }
    }
}
