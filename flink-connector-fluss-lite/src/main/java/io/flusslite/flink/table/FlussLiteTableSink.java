package io.flusslite.flink.table;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.DeleteBehavior;
import io.flusslite.common.table.MergeEngine;
import io.flusslite.common.table.WrittenColumns;
import io.flusslite.flink.sink.FlussLiteSerializationSchema;
import io.flusslite.flink.sink.FlussLiteSink;
import io.flusslite.flink.sink.SinkOptions;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.catalog.TableDistribution;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.RowLevelModificationScanContext;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.abilities.SupportsBucketing;
import org.apache.flink.table.connector.sink.abilities.SupportsDeletePushDown;
import org.apache.flink.table.connector.sink.abilities.SupportsOverwrite;
import org.apache.flink.table.connector.sink.abilities.SupportsPartitioning;
import org.apache.flink.table.connector.sink.abilities.SupportsRowLevelDelete;
import org.apache.flink.table.connector.sink.abilities.SupportsRowLevelUpdate;
import org.apache.flink.table.connector.sink.abilities.SupportsTruncate;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** The planner's view of {@link FlussLiteSink}. */
final class FlussLiteTableSink
        implements DynamicTableSink,
                SupportsPartitioning,
                SupportsBucketing,
                SupportsOverwrite,
                SupportsTruncate,
                SupportsDeletePushDown,
                SupportsRowLevelDelete,
                SupportsRowLevelUpdate {
    private final DeclaredTable table;
    private final SinkInput input;
    private Set<String> staticPartitionColumns = Set.of();

    /** What the query can emit, if that is less than everything and the planner has said so. */
    private final Set<RowKind> queryKinds = EnumSet.noneOf(RowKind.class);

    /** False in a plan that was loaded from a file. */
    private boolean sawQuery;

    private Optional<KeyDeletion> deletion = Optional.empty();
    private Optional<RowModification> modification = Optional.empty();

    FlussLiteTableSink(DeclaredTable table, SinkInput input) {
        this.table = table;
        this.input = input;
    }

    /**
     * By default a primary-key table asks for every kind. Offered upserts, the planner would drop
     * the -U of an update that changes a key, or where it knows no key, turn each -U into a -D.
     */
    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
        sawQuery = true;
        if (!requested.equals(ChangelogMode.all())) { // With that, some rules only probe the sink.
            queryKinds.addAll(requested.getContainedKinds());
        }
        if (takesUpserts()) {
            return ChangelogMode.upsert();
        }
        return table.hasPrimaryKey() || SinkOptions.IGNORE_DELETE.get(table.options())
                ? ChangelogMode.all()
                : ChangelogMode.insertOnly();
    }

    @Override
    @SuppressWarnings("deprecation") // The successor of getTargetColumns is not in Flink 1.20.
    public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
        if (modification.isPresent()) {
            return modification.get();
        }
        WrittenColumns written =
                InsertColumns.of(table, context.getTargetColumns(), staticPartitionColumns);
        Set<RowKind> kinds =
                context.isBounded()
                        ? Set.of(RowKind.INSERT)
                        : queryKinds.isEmpty() ? EnumSet.allOf(RowKind.class) : queryKinds;
        if (sawQuery && !SinkInput.isInsertOnly(kinds)) {
            requireTakesUpdates(written, kinds);
        }
        return new DataStreamSinkProvider() {
            @Override
            public DataStreamSink<?> consumeDataStream(
                    ProviderContext provider, DataStream<RowData> rows) {
                SinkInput.requireCommits(rows, table.options());
                Function<String, Optional<String>> uids =
                        operator ->
                                SinkOptions.UID
                                        .find(table.options())
                                        .map(uid -> uid + "-" + operator)
                                        .or(() -> provider.generateUid(operator));
                DataStream<RowData> ordered =
                        table.hasPrimaryKey() && !takesUpserts()
                                ? input.inKeyOrder(
                                        rows, kinds, table.stored(), uids.apply("key-order"))
                                : rows;
                DataStreamSink<RowData> sink =
                        ordered.sinkTo(buildSink(written, kinds))
                                .name(table.stored().path().toString());
                uids.apply("sink").ifPresent(sink::uid);
                sink.getTransformation()
                        .setParallelism(
                                getParallelism().orElse(rows.getParallelism()),
                                getParallelism().isPresent());
                return sink;
            }

            @Override
            public Optional<Integer> getParallelism() {
                return SinkOptions.PARALLELISM.find(table.options());
            }
        };
    }

    /** The planner puts the values into the rows. */
    @Override
    public void applyStaticPartition(Map<String, String> partition) {
        staticPartitionColumns = Set.copyOf(partition.keySet());
    }

    @Override
    public Set<TableDistribution.Kind> listAlgorithms() {
        return EnumSet.of(TableDistribution.Kind.HASH, TableDistribution.Kind.UNKNOWN);
    }

    @Override
    public boolean requiresBucketCount() {
        return false;
    }

    @Override
    public void applyOverwrite(boolean overwrite) {
        throw Unsupported.feature(
                "INSERT OVERWRITE",
                "Truncate the table or drop the partition, and use INSERT INTO.");
    }

    @Override
    public void executeTruncation() {
        try (FlussLiteClient client = FlussLiteClient.connect(table.options())) {
            client.admin().truncate(table.stored());
        }
    }

    @Override
    public boolean applyDeleteFilters(List<ResolvedExpression> filters) {
        deletion = KeyDeletion.of(table, filters);
        return deletion.isPresent();
    }

    /** The server does not say how many of the keys it had. */
    @Override
    public Optional<Long> executeDeletion() {
        deletion.orElseThrow().execute();
        return Optional.empty();
    }

    @Override
    public RowLevelDeleteInfo applyRowLevelDelete(@Nullable RowLevelModificationScanContext scan) {
        modification = Optional.of(RowModification.delete(table));
        return modification.get();
    }

    @Override
    public RowLevelUpdateInfo applyRowLevelUpdate(
            List<org.apache.flink.table.catalog.Column> columns,
            @Nullable RowLevelModificationScanContext scan) {
        modification = Optional.of(RowModification.update(table, columns));
        return modification.get();
    }

    @Override
    public DynamicTableSink copy() {
        FlussLiteTableSink copy = new FlussLiteTableSink(table, input);
        copy.staticPartitionColumns = staticPartitionColumns;
        copy.queryKinds.addAll(queryKinds);
        copy.sawQuery = sawQuery;
        copy.deletion = deletion;
        copy.modification = modification;
        return copy;
    }

    @Override
    public String asSummaryString() {
        return ConnectorOptions.IDENTIFIER;
    }

    /** The plan then stays as the planner made it, materializer included. */
    private boolean takesUpserts() {
        return table.hasPrimaryKey()
                && SinkOptions.CHANGELOG_MODE.get(table.options())
                        == SinkOptions.ChangelogMode.UPSERT;
    }

    private FlussLiteSink<RowData> buildSink(WrittenColumns written, Set<RowKind> kinds) {
        Map<String, String> options = ConnectorOptions.select(table.options(), SinkOptions.ALL);
        SinkOptions.SQL_ONLY.forEach(option -> options.remove(option.key()));
        if (SinkInput.isInsertOnly(kinds)) {
            options.put(SinkOptions.UPDATE_BEFORE_TIMEOUT.key(), "0"); // Saves an operator.
        }
        return FlussLiteSink.<RowData>builder()
                .setOptions(options)
                .setDatabase(table.stored().path().database())
                .setTable(table.stored().path().table())
                .setPartialUpdateColumns(written.columns().stream().map(Column::name).toList())
                .setSerializationSchema(FlussLiteSerializationSchema.rowData())
                .build();
    }

    /** Any update may retract a row: it can change the key, or a filter can take its +U. */
    private void requireTakesUpdates(WrittenColumns written, Set<RowKind> kinds) {
        if (table.stored().definition().merges(MergeEngine.AGGREGATION)) {
            requireRetractable(written, kinds);
        } else if (table.stored().definition().deleteBehavior() == DeleteBehavior.DISABLE
                && !SinkOptions.IGNORE_DELETE.get(table.options())) {
            throw FlussLiteException.invalid(
                    "The query updates or deletes rows, and %s has 'table.delete.behavior' = 'disable'. Write a query that only inserts, or drop its retractions with 'sink.ignore-delete' = 'true'.",
                    table.stored().path());
        }
    }

    private void requireRetractable(WrittenColumns written, Set<RowKind> kinds) {
        if (SinkOptions.IGNORE_DELETE.get(table.options())) {
            return;
        }
        if (takesUpserts()) {
            throw FlussLiteException.invalid(
                    "%s aggregates, so an update without its -U would count twice. Remove '%s', or accept that with 'sink.ignore-delete' = 'true'.",
                    table.stored().path(), SinkOptions.CHANGELOG_MODE.key());
        }
        boolean removes =
                SinkOptions.AGGREGATION_DELETE.get(table.options())
                        == SinkOptions.AggregationDelete.REMOVE;
        if (!removes || kinds.contains(RowKind.UPDATE_AFTER)) {
            written.requireRetractable();
        }
    }
}
