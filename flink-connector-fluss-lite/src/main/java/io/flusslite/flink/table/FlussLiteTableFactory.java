package io.flusslite.flink.table;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.table.TablePath;
import io.flusslite.flink.source.reader.View;
import java.util.Map;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;

/** Makes sources and sinks, for the catalog's tables and for {@code 'connector' = 'fluss-lite'}. */
public final class FlussLiteTableFactory
        implements DynamicTableSourceFactory, DynamicTableSinkFactory {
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
        return FlussLiteTableSource.of(table, context.getConfiguration());
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context context) {
        DeclaredTable table = resolve(context);
        table.requireWritable();
        return new FlussLiteTableSink(table, new SinkInput(context.getConfiguration()));
    }

    private static DeclaredTable resolve(Context context) {
        Map<String, String> options =
                ConnectorOptions.enriched(ConnectorOptions.of(context.getCatalogTable()), context);
        ObjectIdentifier name = context.getObjectIdentifier();
        String table = ConnectorOptions.TABLE.find(options).orElseGet(name::getObjectName);
        TablePath path =
                View.storedPath(
                        ConnectorOptions.DATABASE.find(options).orElseGet(name::getDatabaseName),
                        table);
        try (FlussLiteClient client = FlussLiteClient.connect(options)) {
            return new DeclaredTable(
                    context.getCatalogTable(), options, client.admin().table(path), View.of(table));
        }
    }
}
