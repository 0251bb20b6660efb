package io.flusslite.flink.table;

import io.flusslite.client.ClientOptions;
import io.flusslite.client.SecurityOptions;
import io.flusslite.common.config.Option;
import io.flusslite.common.config.OptionSet;
import io.flusslite.common.config.Parsers;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.CatalogMessages;
import io.flusslite.common.table.TableOptions;
import io.flusslite.flink.lookup.LookupOptions;
import io.flusslite.flink.sink.SinkOptions;
import io.flusslite.flink.source.SourceOptions;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.TableDistribution;
import org.apache.flink.table.factories.DynamicTableFactory;

/** Every option that a table can carry in SQL, and which part of the connector reads it. */
public final class ConnectorOptions {
    /** The value of {@code 'connector'} for a table, and of {@code 'type'} for a catalog. */
    public static final String IDENTIFIER = "fluss-lite";

    public static final Option<String> CONNECTOR =
            Option.withoutDefault("connector", Parsers::text, "Always fluss-lite.");

    public static final Option<String> DATABASE =
            Option.withoutDefault(
                    "database",
                    Parsers::text,
                    "The database on the server. By default the one that the table is declared in.");

    public static final Option<String> TABLE =
            Option.withoutDefault(
                    "table",
                    Parsers::text,
                    "The table on the server. By default its declared name.");

    public static final Option<String> DEFAULT_DATABASE =
            Option.of(
                    "default-database",
                    Parsers::text,
                    CatalogMessages.DEFAULT_DATABASE,
                    "The database that USE CATALOG selects.");

    /** A catalog has no custom properties, so this answers for every key. */
    public static final OptionSet OF_CATALOG =
            new OptionSet(List.of(""), List.of(DEFAULT_DATABASE), List.of(), List.of());

    public static final OptionSet OF_DECLARED_TABLE =
            new OptionSet(List.of(), List.of(CONNECTOR, DATABASE, TABLE), List.of(), List.of());

    /** Leaves alone the keys under no known prefix, which are a table's custom properties. */
    public static final OptionSet ALL =
            OF_DECLARED_TABLE
                    .and(LookupOptions.ALL)
                    .and(TableOptions.ALL)
                    .and(ClientOptions.ALL)
                    .and(SourceOptions.ALL)
                    .and(SinkOptions.ALL);

    private ConnectorOptions() {}

    /** A table's options, with its DISTRIBUTED clause as the two options that say the same. */
    public static Map<String, String> of(CatalogTable table) {
        Map<String, String> options = new TreeMap<>(table.getOptions());
        requireNoPassword(options);
        table.getDistribution().ifPresent(distribution -> add(distribution, options));
        ALL.validate(options);
        return options;
    }

    /**
     * Flink prints a table's options in SHOW CREATE TABLE and compiled plans, its hints in EXPLAIN,
     * and a catalog's options in SHOW CREATE CATALOG and DESCRIBE CATALOG EXTENDED. It hides none,
     * and asks no connector.
     */
    public static void requireNoPassword(Map<String, String> options) {
        if (options.containsKey(SecurityOptions.PASSWORD.key())) {
            throw FlussLiteException.invalid(
                    "Option '%s' cannot be used in SQL, since Flink would print it in SHOW CREATE and in plans. Put the password in a file, and name that in '%s' of the catalog, or of a table that has no catalog.",
                    SecurityOptions.PASSWORD.key(), SecurityOptions.PASSWORD_FILE.key());
        }
    }

    /** A compiled plan runs where its catalog now is, and logs in as that does. */
    public static Map<String, String> enriched(
            Map<String, String> planned, DynamicTableFactory.Context context) {
        Map<String, String> options = new TreeMap<>(planned);
        if (!context.getEnrichmentOptions().isEmpty()) {
            options.keySet().removeIf(key -> key.startsWith(SecurityOptions.PREFIX));
        }
        context.getEnrichmentOptions()
                .forEach(
                        (key, value) -> {
                            if (ClientOptions.ALL.prefixes().stream().anyMatch(key::startsWith)) {
                                options.put(key, value);
                            }
                        });
        requireNoPassword(options);
        return options;
    }

    /** The options that the client or {@code area} reads. */
    static Map<String, String> select(Map<String, String> options, OptionSet area) {
        List<String> prefixes = ClientOptions.ALL.and(area).prefixes();
        Map<String, String> selected = new TreeMap<>(options);
        selected.keySet().removeIf(key -> prefixes.stream().noneMatch(key::startsWith));
        return selected;
    }

    private static void add(TableDistribution distribution, Map<String, String> options) {
        if (distribution.getKind() == TableDistribution.Kind.RANGE) {
            throw FlussLiteException.of(
                    ErrorCode.UNSUPPORTED,
                    "fluss-lite picks a row's bucket by hash. Use DISTRIBUTED BY HASH, not RANGE.");
        }
        distribution
                .getBucketCount()
                .ifPresent(count -> add(TableOptions.BUCKET_NUM, count.toString(), options));
        if (!distribution.getBucketKeys().isEmpty()) {
            add(TableOptions.BUCKET_KEY, String.join(",", distribution.getBucketKeys()), options);
        }
    }

    private static void add(Option<?> option, String value, Map<String, String> options) {
        if (options.containsKey(option.key())
                && !option.get(options).equals(option.get(Map.of(option.key(), value)))) {
            throw FlussLiteException.invalid(
                    "Option '%s' is '%s', but the DISTRIBUTED clause says %s. Remove one of them.",
                    option.key(), options.get(option.key()), value);
        }
        options.put(option.key(), value);
    }
}
