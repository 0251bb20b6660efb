package io.flusslite.common.table;

import io.flusslite.common.api.Internal;
import io.flusslite.common.api.PublicApi;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Everything that CREATE TABLE says. A definition that exists is consistent.
 *
 * @param options {@link TableOptions}, and any other keys, which are kept as they are
 * @param engineProperties what only a query engine understands, such as computed columns
 * @param formerSchemas oldest first, with ids that count up to the present one
 */
@PublicApi
public record TableDefinition(
        Schema schema,
        List<String> partitionKey,
        Map<String, String> options,
        Optional<String> comment,
        Map<String, String> engineProperties,
        @Internal List<FormerSchema> formerSchemas) {
    /** A table whose schema has never changed. */
    @PublicApi
    public TableDefinition(
            Schema schema,
            List<String> partitionKey,
            Map<String, String> options,
            Optional<String> comment,
            Map<String, String> engineProperties) {
        this(schema, partitionKey, options, comment, engineProperties, List.of());
    }

    public TableDefinition {
        formerSchemas = List.copyOf(formerSchemas);
        partitionKey = List.copyOf(partitionKey);
        options = Collections.unmodifiableMap(new TreeMap<>(options));
        engineProperties = Collections.unmodifiableMap(new TreeMap<>(engineProperties));
        List<String> bucketKey = bucketKey(schema, partitionKey, options);
        Schema.requireKey("the partition key", partitionKey, schema.columns());
        Schema.requireKey("the bucket key", bucketKey, schema.columns());
        if (!Collections.disjoint(bucketKey, partitionKey)) {
            throw FlussLiteException.invalid(
                    "The bucket key %s and the partition key %s share a column. Take it out of"
                            + " 'bucket.key': it is the same throughout a partition.",
                    bucketKey, partitionKey);
        }
        MergeRules.check(schema, options);
        if (!schema.hasPrimaryKey() && options.containsKey(TableOptions.KV_TTL.key())) {
            throw FlussLiteException.invalid(
                    "Option 'table.kv.ttl' is for tables with a primary key. A log table's rows expire by 'table.log.ttl'.");
        }
        if (schema.hasPrimaryKey()) {
            requireWithinKey("partition key", partitionKey, schema);
            requireWithinKey("bucket key", bucketKey, schema);
            if (bucketKey.isEmpty()) {
                throw FlussLiteException.invalid(
                        "The primary key %s needs a column that is not in the partition key.",
                        schema.primaryKey());
            }
        }
    }

    /** An unpartitioned table. */
    public static TableDefinition of(Schema schema, Map<String, String> options) {
        return new TableDefinition(schema, List.of(), options, Optional.empty(), Map.of());
    }

    /** The columns that pick a row's bucket; empty if any bucket will do. */
    public List<String> bucketKey() {
        return bucketKey(schema, partitionKey, options);
    }

    /**
     * Empty unless partitions come and go with time. Throws if the options do not fit the table.
     */
    @Internal
    public Optional<AutoPartitioning> autoPartitioning() {
        return AutoPartitioning.of(schema, partitionKey, options);
    }

    public boolean isPartitioned() {
        return !partitionKey.isEmpty();
    }

    @Internal
    public Compression compression() {
        return options.containsKey(TableOptions.LOG_COMPRESSION.key())
                ? TableOptions.LOG_COMPRESSION.get(options)
                : TableOptions.FLUSS_LOG_COMPRESSION.find(options).orElse(Compression.AUTO);
    }

    @Internal
    public Optional<Duration> rowTtl() {
        return TableOptions.KV_TTL.find(options);
    }

    @Internal
    public KvCompression kvCompression() {
        return TableOptions.KV_COMPRESSION.get(options);
    }

    @Internal
    public Optional<MergeEngine> mergeEngine() {
        return TableOptions.MERGE_ENGINE.find(options);
    }

    @Internal
    public boolean merges(MergeEngine engine) {
        return mergeEngine().equals(Optional.of(engine));
    }

    @Internal
    public ChangelogImage changelogImage() {
        return TableOptions.CHANGELOG_IMAGE.get(options);
    }

    @Internal
    public DeleteBehavior deleteBehavior() {
        return TableOptions.DELETE_BEHAVIOR
                .find(options)
                .orElse(mergeEngine().isPresent() ? DeleteBehavior.IGNORE : DeleteBehavior.ALLOW);
    }

    /** The kinds of change that the table's log can have. */
    @Internal
    public Set<ChangeKind> changeKinds() {
        Set<ChangeKind> kinds = EnumSet.copyOf(kindsOfWrites());
        rowTtl().ifPresent(ttl -> kinds.add(ChangeKind.DELETE));
        if (changelogImage() == ChangelogImage.WAL) {
            kinds.remove(ChangeKind.UPDATE_BEFORE);
        }
        return Collections.unmodifiableSet(kinds);
    }

    private Set<ChangeKind> kindsOfWrites() {
        if (!schema.hasPrimaryKey() || merges(MergeEngine.FIRST_ROW)) {
            return Set.of(ChangeKind.INSERT);
        }
        return deleteBehavior() == DeleteBehavior.ALLOW
                ? Set.of(ChangeKind.values())
                : Set.of(ChangeKind.INSERT, ChangeKind.UPDATE_BEFORE, ChangeKind.UPDATE_AFTER);
    }

    public TableDefinition withOptions(Map<String, String> newOptions) {
        return new TableDefinition(
                schema, partitionKey, newOptions, comment, engineProperties, formerSchemas);
    }

    /** The present schema or a former one. */
    @Internal
    public Optional<Schema> findSchema(int id) {
        return id == schema.id() ? Optional.of(schema) : former(id).map(FormerSchema::schema);
    }

    @Internal
    public Optional<FormerSchema> former(int schemaId) {
        long index = (long) schemaId - schema.id() + formerSchemas.size();
        return index >= 0 && index < formerSchemas.size()
                ? Optional.of(formerSchemas.get((int) index))
                : Optional.empty();
    }

    /** The schema that wrote some data. For one that is too new, the error is retriable. */
    @Internal
    public Schema writerSchema(int id) {
        return findSchema(id)
                .orElseThrow(
                        () ->
                                id > schema.id()
                                        ? FlussLiteException.of(
                                                ErrorCode.SCHEMA_NOT_KNOWN,
                                                "The data has schema %d, but the table is known here only up to schema %d so far.",
                                                id,
                                                schema.id())
                                        : FlussLiteException.invalid(
                                                "The data has schema %d, which the table never had.",
                                                id));
    }

    private static List<String> bucketKey(
            Schema schema, List<String> partitionKey, Map<String, String> options) {
        return TableOptions.BUCKET_KEY
                .find(options)
                .orElseGet(
                        () ->
                                schema.primaryKey().stream()
                                        .filter(name -> !partitionKey.contains(name))
                                        .toList());
    }

    private static void requireWithinKey(String role, List<String> names, Schema schema) {
        if (!schema.primaryKey().containsAll(names)) {
            throw FlussLiteException.invalid(
                    "The %s %s must be part of the primary key %s, or one key could be stored"
                            + " twice.",
                    role, names, schema.primaryKey());
        }
    }
}
