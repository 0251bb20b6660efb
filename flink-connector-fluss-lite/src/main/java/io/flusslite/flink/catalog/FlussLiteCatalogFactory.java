package io.flusslite.flink.catalog;

import io.flusslite.client.ClientOptions;
import io.flusslite.common.config.OptionSet;
import io.flusslite.flink.table.ConnectorOptions;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.factories.CatalogFactory;

/** Makes the catalog of {@code CREATE CATALOG ... WITH ('type' = 'fluss-lite')}. */
public final class FlussLiteCatalogFactory implements CatalogFactory {

    @Override
    public String factoryIdentifier() {
        return ConnectorOptions.IDENTIFIER;
    }

    /** None here: they are checked as an {@link OptionSet}. */
    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of();
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of();
    }

    @Override
    public Catalog createCatalog(Context context) {
        Map<String, String> options = new TreeMap<>(context.getOptions());
        ConnectorOptions.requireNoPassword(options);
        ConnectorOptions.OF_CATALOG.and(ClientOptions.ALL).validate(options);
        String defaultDatabase = ConnectorOptions.DEFAULT_DATABASE.get(options);
        options.remove(ConnectorOptions.DEFAULT_DATABASE.key());
        return new FlussLiteCatalog(context.getName(), defaultDatabase, options);
    }
}
