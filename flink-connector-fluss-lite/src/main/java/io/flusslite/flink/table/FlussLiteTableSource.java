package io.flusslite.flink.table;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.filter.Condition;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.Schema;
import io.flusslite.flink.lookup.LookupOptions;
import io.flusslite.flink.lookup.LookupPlan;
import io.flusslite.flink.lookup.LookupProviders;
import io.flusslite.flink.row.FlinkTypes;
import io.flusslite.flink.row.Metadata;
import io.flusslite.flink.source.reader.View;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.runtime.topology.Result;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.LookupTableSource.LookupRuntimeProvider;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsAggregatePushDown;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsLimitPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.connector.source.abilities.SupportsStatisticReport;
import org.apache.flink.table.connector.source.abilities.SupportsWatermarkPushDown;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.expressions.AggregateExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.plan.stats.TableStats;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.types.RowKind;

/**
 * The planner's view of a table that is read. It gathers a {@link Pushdown} for a {@link
 * TableScan}.
 */
class FlussLiteTableSource
        implements ScanTableSource,
                LookupTableSource,
                SupportsProjectionPushDown,
                SupportsReadingMetadata,
                SupportsFilterPushDown,
                SupportsLimitPushDown,
                SupportsAggregatePushDown,
                SupportsWatermarkPushDown,
                SupportsStatisticReport {
    /** The planner's class for COUNT(*), which is not on the connector's classpath. */
    private static final String COUNT_ROWS = "Count1AggFunction";

    private final DeclaredTable table;
    private final ReadableConfig session;
    private Pushdown pushdown;

    FlussLiteTableSource(DeclaredTable table, ReadableConfig session) {
        this.table = table;
        this.session = session;
        pushdown = Pushdown.none(table.rowType().getFieldNames());
    }

    /** With every ability that the running Flink knows. */
    static FlussLiteTableSource of(DeclaredTable table, ReadableConfig session) {
        return FlinkFeatures.LOOKUP_SHUFFLE
                ? ShufflingTableSource.create(table, session)
                : new FlussLiteTableSource(table, session);
    }

    @Override
    public ChangelogMode getChangelogMode() {
        if (scan().isBatch()) {
            return ChangelogMode.insertOnly();
        }
        ChangelogMode.Builder mode = ChangelogMode.newBuilder();
        scan().changeKinds().forEach(kind -> mode.addContainedKind(RowKind.valueOf(kind.name())));
        return mode.build();
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        return scan();
    }

    @Override
    public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext context) {
        return LookupProviders.of(planLookup(context));
    }

    LookupPlan planLookup(LookupContext context) {
        if (table.view() != View.ROWS || !pushdown.metadata().isEmpty()) {
            throw FlussLiteException.invalid(
                    "A lookup finds the current rows of %s, which have no place in its log. Join the table itself, and use none of its METADATA columns.",
                    table.stored().path());
        }
        return new LookupPlan(
                table.stored(),
                ConnectorOptions.select(table.options(), LookupOptions.ALL),
                pushdown.fields(),
                context.getKeys());
    }

    @Override
    public boolean supportsNestedProjection() {
        return false;
    }

    /**
     * When it merges two scans, the planner projects a projected copy anew, by the table's places.
     */
    @Override
    public void applyProjection(int[][] projectedFields, DataType producedType) {
        List<String> all = table.rowType().getFieldNames();
        pushdown =
                pushdown.withFields(
                        Stream.of(projectedFields).map(path -> all.get(path[0])).toList());
    }

    @Override
    public Map<String, DataType> listReadableMetadata() {
        Map<String, DataType> types = new LinkedHashMap<>();
        for (Metadata item : Metadata.values()) {
            types.put(
                    item.key(),
                    TypeConversions.fromLogicalToDataType(FlinkTypes.toFlink(item.type())));
        }
        return types;
    }

    @Override
    public void applyReadableMetadata(List<String> keys, DataType producedType) {
        pushdown =
                pushdown.withMetadata(
                        keys.stream()
                                .map(key -> Metadata.valueOf(key.toUpperCase(Locale.ROOT)))
                                .toList());
    }

    /**
     * Every filter stays in the plan: a scan only narrows what it reads, and a lookup applies none.
     */
    @Override
    public Result applyFilters(List<ResolvedExpression> filters) {
        Schema schema = table.stored().schema();
        List<String> stored =
                table.view().schema(table.stored()).columns().stream()
                        .filter(schema.columns()::contains)
                        .map(Column::name)
                        .filter(table.rowType().getFieldNames()::contains)
                        .toList();
        Conditions conditions = new Conditions(schema, stored);
        List<ResolvedExpression> used =
                filters.stream()
                        .filter(filter -> conditions.translate(filter).isPresent())
                        .toList();
        pushdown =
                pushdown.withFilter(
                        Condition.allOf(
                                used.stream()
                                        .flatMap(filter -> conditions.translate(filter).stream())
                                        .toList()));
        return Result.of(used, filters);
    }

    /** The first changes of an updating table are not its first rows. */
    @Override
    public void applyLimit(long limit) {
        if (scan().isBounded() && scan().isInsertOnly()) {
            pushdown = pushdown.withLimit(limit);
        }
    }

    @Override
    public boolean applyAggregates(
            List<int[]> groupingSets, List<AggregateExpression> aggregates, DataType producedType) {
        boolean counts =
                scan().readsCurrentRows()
                        && pushdown.limit().isEmpty()
                        && groupingSets.stream().allMatch(columns -> columns.length == 0)
                        && aggregates.stream()
                                .allMatch(
                                        aggregate ->
                                                aggregate
                                                        .getFunctionDefinition()
                                                        .getClass()
                                                        .getSimpleName()
                                                        .equals(COUNT_ROWS));
        if (counts) {
            pushdown = pushdown.withCounts(aggregates.size());
        }
        return counts;
    }

    @Override
    public void applyWatermark(WatermarkStrategy<RowData> strategy) {
        pushdown = pushdown.withWatermarks(strategy);
    }

    @Override
    public TableStats reportStatistics() {
        return scan().readsCurrentRows()
                ? new TableStats(scan().source().size().rows())
                : TableStats.UNKNOWN;
    }

    @Override
    public DynamicTableSource copy() {
        FlussLiteTableSource copy = of(table, session);
        copy.pushdown = pushdown;
        return copy;
    }

    @Override
    public String asSummaryString() {
        return ConnectorOptions.IDENTIFIER;
    }

    private TableScan scan() {
        return new TableScan(table, session, pushdown);
    }
}
