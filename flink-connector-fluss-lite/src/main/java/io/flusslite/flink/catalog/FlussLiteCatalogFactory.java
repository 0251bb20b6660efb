package io.flusslite.flink.catalog;

import io.flusslite.client.ClientOptions;
import io.flusslite.common.config.Option;
import io.flusslite.common.config.OptionSet;
import io.flusslite.common.config.Parsers;
import io.flusslite.common.protocol.CatalogMessages;
import io.flusslite.flink.table.ConnectorOptions;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.factories.CatalogFactory;

/** Makes the catalog of {@code CREATE CATALOG ... WITH ('type' = 'fluss-lite')}. */
public final class FlussLiteCatalogFactory implements CatalogFactory {
    private static final Option<String> DEFAULT_DATABASE =
            Option.of(
                    "default-database",
                    Parsers::text,
                    CatalogMessages.DEFAULT_DATABASE,
                    "The database that USE CATALOG selects.");

    private static final OptionSet ALL =
            new OptionSet(List.of(""), List.of(DEFAULT_DATABASE), List.of(), List.of())
                    .and(ClientOptions.ALL);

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
        ALL.validate(options);
        String defaultDatabase = DEFAULT_DATABASE.get(options);
        options.remove(DEFAULT_DATABASE.key());
        return new FlussLiteCatalog(context.getName(), defaultDatabase, options);
    }
}
