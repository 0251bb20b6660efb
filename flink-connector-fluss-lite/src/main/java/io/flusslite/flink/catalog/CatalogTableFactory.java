package io.flusslite.flink.catalog;

import io.flusslite.flink.table.ConnectorOptions;
import io.flusslite.flink.table.FlussLiteTableFactory;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.factories.FactoryUtil.DefaultDynamicTableContext;

/**
 * Gives a catalog's client options to the sources and sinks of its tables. But for {@link
 * CatalogSecurity#wayIn}, they are thus in no table's options, which SHOW CREATE TABLE prints, LIKE
 * copies and a compiled plan stores.
 */
final class CatalogTableFactory implements DynamicTableSourceFactory, DynamicTableSinkFactory {
    private final FlussLiteTableFactory tables = new FlussLiteTableFactory();
    private final Map<String, String> clientOptions;

    CatalogTableFactory(Map<String, String> clientOptions) {
        this.clientOptions = clientOptions;
    }

    @Override
    public String factoryIdentifier() {
        return tables.factoryIdentifier();
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return tables.requiredOptions();
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return tables.optionalOptions();
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context context) {
        return isStored(context)
                ? tables.createDynamicTableSource(withClientOptions(context))
                : FactoryUtil.createDynamicTableSource(
                        null,
                        context.getObjectIdentifier(),
                        context.getCatalogTable(),
                        context.getEnrichmentOptions(),
                        context.getConfiguration(),
                        context.getClassLoader(),
                        context.isTemporary());
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context context) {
        return isStored(context)
                ? tables.createDynamicTableSink(withClientOptions(context))
                : FactoryUtil.createDynamicTableSink(
                        null,
                        context.getObjectIdentifier(),
                        context.getCatalogTable(),
                        context.getEnrichmentOptions(),
                        context.getConfiguration(),
                        context.getClassLoader(),
                        context.isTemporary());
    }

    /**
     * A plan that is loaded also brings here the temporary tables that are named after the catalog.
     */
    private static boolean isStored(Context context) {
        String connector =
                context.getCatalogTable().getOptions().get(ConnectorOptions.CONNECTOR.key());
        return !context.isTemporary()
                && (connector == null || connector.equals(ConnectorOptions.IDENTIFIER));
    }

    private Context withClientOptions(Context context) {
        Map<String, String> own =
                ConnectorOptions.enriched(context.getCatalogTable().getOptions(), context);
        CatalogSecurity.requireKept(clientOptions, own);
        Map<String, String> options = new TreeMap<>(clientOptions);
        options.putAll(own);
        return new DefaultDynamicTableContext(
                context.getObjectIdentifier(),
                context.getCatalogTable().copy(options),
                context.getEnrichmentOptions(),
                context.getConfiguration(),
                context.getClassLoader(),
                context.isTemporary());
    }
}
