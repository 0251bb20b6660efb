package io.flusslite.flink.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusslite.client.ClientOptions;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import io.flusslite.common.table.Alteration;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.KeyPrefixes;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableOptions;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.type.DataType;
import io.flusslite.flink.row.FlinkTypes;
import io.flusslite.flink.table.ConnectorOptions;
import io.flusslite.flink.table.FlinkFeatures;
import io.flusslite.flink.table.Unsupported;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.Column.ComputedColumn;
import org.apache.flink.table.catalog.Column.MetadataColumn;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.TableDistribution;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.types.utils.TypeConversions;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Translates between CREATE TABLE and a {@link TableDefinition}, and loses nothing either way. */
final class CatalogTables {
    private static final Logger LOG = LoggerFactory.getLogger(CatalogTables.class);
    private static final String EXTRAS_KEY = "flink";
    private static final int EXTRAS_VERSION = 1;

    /** What only Flink understands of a table. A table that another client created has none. */
    record Extras(
            List<Computed> computedColumns,
            List<StoredMetadata> metadataColumns,
            List<Watermark> watermarks,
            Optional<String> primaryKeyName,
            Optional<Distribution> distribution) {
        static final Extras NONE =
                new Extras(List.of(), List.of(), List.of(), Optional.empty(), Optional.empty());
    }

    /** A computed column, whose position is among all columns. */
    record Computed(int position, String name, String expression, Optional<String> comment) {}

    record Watermark(String column, String expression) {}

    /** The DISTRIBUTED clause as it was written. The options say the same for other clients. */
    record Distribution(String kind, Optional<Integer> count, List<String> columns) {}

    private CatalogTables() {}

    static TableDefinition fromFlink(
            TablePath path, CatalogBaseTable base, Map<String, String> catalogOptions) {
        if (!(base instanceof ResolvedCatalogTable table)) {
            throw Unsupported.feature("A " + base.getTableKind(), "Use CREATE TABLE.");
        }
        ResolvedSchema declared = table.getResolvedSchema();
        return new TableDefinition(
                storedSchema(declared),
                table.getPartitionKeys(),
                storedOptions(path, table, catalogOptions),
                comment(table.getComment()),
                engineProperties(declared, table.getDistribution().map(CatalogTables::fromFlink)));
    }

    static Schema storedSchema(ResolvedSchema declared) {
        Schema.Builder schema = Schema.builder();
        declared.getColumns().stream()
                .filter(column -> column.isPhysical())
                .forEach(column -> schema.column(storedColumn(column)));
        declared.getPrimaryKey()
                .ifPresent(key -> schema.primaryKey(key.getColumns().toArray(String[]::new)));
        return schema.build();
    }

    /** The engine properties of a table once it has another schema. Other engines' stay. */
    static Map<String, String> engineProperties(ResolvedSchema declared, TableDefinition before) {
        Map<String, String> properties = new TreeMap<>(before.engineProperties());
        properties.keySet().removeIf(key -> key.startsWith(Alteration.ENGINE_COLUMN));
        properties.putAll(engineProperties(declared, extras(before).distribution()));
        return properties;
    }

    /** The names of the computed and METADATA columns. */
    static List<String> unstoredNames(TableDefinition table) {
        Extras extras = extras(table);
        return Stream.concat(
                        extras.computedColumns().stream().map(Computed::name),
                        extras.metadataColumns().stream().map(StoredMetadata::name))
                .toList();
    }

    private static Map<String, String> engineProperties(
            ResolvedSchema declared, Optional<Distribution> distribution) {
        List<Computed> computed = new ArrayList<>();
        List<StoredMetadata> metadata = new ArrayList<>();
        for (int i = 0; i < declared.getColumnCount(); i++) {
            var column = declared.getColumns().get(i);
            if (column instanceof ComputedColumn formula) {
                String expression = formula.getExpression().asSerializableString();
                computed.add(new Computed(i, column.getName(), expression, column.getComment()));
            } else if (column instanceof MetadataColumn served) {
                metadata.add(StoredMetadata.of(i, served));
            }
        }
        Extras extras =
                new Extras(
                        computed,
                        metadata,
                        declared.getWatermarkSpecs().stream()
                                .map(
                                        spec ->
                                                new Watermark(
                                                        spec.getRowtimeAttribute(),
                                                        spec.getWatermarkExpression()
                                                                .asSerializableString()))
                                .toList(),
                        declared.getPrimaryKey().map(UniqueConstraint::getName),
                        distribution);
        Map<String, String> properties = claims(declared.getColumnNames(), extras);
        properties.put(EXTRAS_KEY, new String(Json.writeVersioned(extras, EXTRAS_VERSION), UTF_8));
        return properties;
    }

    /** The names that another client must leave alone, or Flink could no longer read the table. */
    private static Map<String, String> claims(List<String> names, Extras extras) {
        Map<String, String> claims = new TreeMap<>();
        for (String name : names) {
            String key = Alteration.ENGINE_COLUMN + name;
            String quoted = "`" + name.replace("`", "``") + "`";
            extras.computedColumns().stream()
                    .filter(
                            column ->
                                    column.name().equals(name)
                                            || column.expression().contains(quoted))
                    .forEach(
                            column ->
                                    claims.put(key, "the computed column '" + column.name() + "'"));
            if (extras.metadataColumns().stream().anyMatch(column -> column.name().equals(name))) {
                claims.put(key, "a METADATA column");
            }
            if (extras.watermarks().stream()
                    .anyMatch(
                            mark ->
                                    mark.column().equals(name)
                                            || mark.expression().contains(quoted))) {
                claims.put(key, "the watermark");
            }
        }
        return claims;
    }

    /** The result says where its server is, so that a compiled plan runs without the catalog. */
    static CatalogTable toFlink(TableDefinition table, Map<String, String> catalogOptions) {
        Extras extras = extras(table);
        Map<String, String> options = new TreeMap<>(table.options());
        // Over any address that another client has stored, which would be sent the password.
        options.putAll(CatalogSecurity.wayIn(catalogOptions));
        options.put(ConnectorOptions.CONNECTOR.key(), ConnectorOptions.IDENTIFIER);
        CatalogTable.Builder builder = CatalogTable.newBuilder();
        extras.distribution()
                .ifPresent(
                        clause -> {
                            builder.distribution(toFlink(clause, table));
                            clause.count()
                                    .ifPresent(n -> options.remove(TableOptions.BUCKET_NUM.key()));
                            if (!clause.columns().isEmpty()) {
                                options.remove(TableOptions.BUCKET_KEY.key());
                            }
                        });
        return builder.schema(toFlink(table, extras))
                .partitionKeys(table.partitionKey())
                .comment(table.comment().orElse(null))
                .options(options)
                .build();
    }

    /** Flink says "no comment" both with null and with the empty text. */
    static Optional<String> comment(@Nullable String text) {
        return Optional.ofNullable(text).filter(comment -> !comment.isEmpty());
    }

    private static DataType.Field storedColumn(org.apache.flink.table.catalog.Column column) {

        try {
            DataType type = FlinkTypes.fromFlink(column.getDataType().getLogicalType());
            return new DataType.Field(column.getName(), type, column.getComment());
        } catch (FlussLiteException e) {
            throw e.during("Column '" + column.getName() + "'");
        }
    }

    /**
     * Leaves out what is the catalog's to say. LIKE and SHOW CREATE TABLE bring that along, also
     * from another catalog or from Apache Fluss.
     */
    private static Map<String, String> storedOptions(
            TablePath path, CatalogTable table, Map<String, String> catalogOptions) {
        String connector = table.getOptions().get(ConnectorOptions.CONNECTOR.key());
        if (connector != null
                && !Set.of(ConnectorOptions.IDENTIFIER, "fluss").contains(connector)) {
            throw FlussLiteException.invalid(
                    "This catalog stores only fluss-lite tables. For one with 'connector' = '%s',"
                            + " use CREATE TEMPORARY TABLE.",
                    connector);
        }
        Map<String, String> options = ConnectorOptions.of(table);
        TablePath named =
                new TablePath(
                        ConnectorOptions.DATABASE.find(options).orElse(path.database()),
                        ConnectorOptions.TABLE.find(options).orElse(path.table()));
        if (!named.equals(path)) {
            throw FlussLiteException.invalid(
                    "The options 'database' and 'table' name %s, but this is %s. Remove them, or use CREATE TEMPORARY TABLE.",
                    named, path);
        }
        String servers = options.remove(ClientOptions.BOOTSTRAP_SERVERS.key());
        if (servers != null
                && !servers.equals(catalogOptions.get(ClientOptions.BOOTSTRAP_SERVERS.key()))) {
            LOG.warn("{} is created on its catalog's server, not on the one in its options.", path);
        }
        // The server refuses any other security option.
        CatalogSecurity.wayIn(catalogOptions).forEach(options::remove);
        Stream.of(ConnectorOptions.CONNECTOR, ConnectorOptions.DATABASE, ConnectorOptions.TABLE)
                .forEach(option -> options.remove(option.key()));
        return options;
    }

    private static Extras extras(TableDefinition table) {
        String json = table.engineProperties().get(EXTRAS_KEY);
        return json == null
                ? Extras.NONE
                : Json.readVersioned(
                        json.getBytes(UTF_8), Extras.class, EXTRAS_VERSION, "A table's Flink part");
    }

    private static org.apache.flink.table.api.Schema toFlink(TableDefinition table, Extras extras) {
        Schema schema = table.schema();
        var builder = org.apache.flink.table.api.Schema.newBuilder();
        List<Runnable> columns = new ArrayList<>();
        for (Column column : schema.columns()) {
            var type = TypeConversions.fromLogicalToDataType(FlinkTypes.toFlink(column.type()));
            columns.add(
                    () ->
                            builder.column(column.name(), type)
                                    .withComment(column.comment().orElse(null)));
        }
        SortedMap<Integer, Runnable> unstored = new TreeMap<>();
        for (Computed column : extras.computedColumns()) {
            unstored.put(
                    column.position(),
                    () ->
                            builder.columnByExpression(column.name(), column.expression())
                                    .withComment(column.comment().orElse(null)));
        }
        extras.metadataColumns()
                .forEach(column -> unstored.put(column.position(), () -> column.addTo(builder)));
        // Another client may have dropped columns since the positions were noted.
        unstored.forEach(
                (position, column) -> columns.add(Math.min(position, columns.size()), column));
        columns.forEach(Runnable::run);
        extras.watermarks().forEach(mark -> builder.watermark(mark.column(), mark.expression()));
        if (schema.hasPrimaryKey()) {
            extras.primaryKeyName()
                    .ifPresentOrElse(
                            name -> builder.primaryKeyNamed(name, schema.primaryKey()),
                            () -> builder.primaryKey(schema.primaryKey()));
            if (FlinkFeatures.INDEXES) {
                // A delta join needs an index within its key, and every key to look up holds this
                // one.
                builder.index(KeyPrefixes.of(table).get(0));
            }
        }
        return builder.build();
    }

    private static Distribution fromFlink(TableDistribution clause) {
        return new Distribution(
                clause.getKind().name(), clause.getBucketCount(), clause.getBucketKeys());
    }

    /** The key is the table's, whose columns may have been renamed since. */
    private static TableDistribution toFlink(Distribution clause, TableDefinition table) {
        return TableDistribution.of(
                TableDistribution.Kind.valueOf(clause.kind()),
                clause.count().orElse(null),
                clause.columns().isEmpty() ? List.of() : table.bucketKey());
    }
}
