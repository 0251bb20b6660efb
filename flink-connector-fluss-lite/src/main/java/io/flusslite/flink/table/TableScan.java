package io.flusslite.flink.table;

import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.flink.row.Metadata;
import io.flusslite.flink.source.Filtering;
import io.flusslite.flink.source.FlussLiteDeserializationSchema;
import io.flusslite.flink.source.FlussLiteSource;
import io.flusslite.flink.source.FlussLiteSourceBuilder;
import io.flusslite.flink.source.OffsetsInitializer;
import io.flusslite.flink.source.SourceOptions;
import io.flusslite.flink.source.reader.View;
import io.flusslite.flink.source.state.StartupMode;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSource;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** One scan of a table in SQL: what its options make of it, and the stream that runs it. */
record TableScan(DeclaredTable table, ReadableConfig session, Pushdown pushdown)
        implements DataStreamScanProvider {
    boolean isBatch() {
        return session.get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH;
    }

    @Override
    public boolean isBounded() {
        return isBatch()
                || SourceOptions.BOUNDED_MODE.get(table.options())
                        != SourceOptions.BoundedMode.UNBOUNDED;
    }

    /** Whether it gives the rows that the table has now, and nothing else. */
    boolean readsCurrentRows() {
        StartupMode start = start();
        return isBounded()
                && table.view() == View.ROWS
                && SourceOptions.BOUNDED_MODE.get(table.options())
                        != SourceOptions.BoundedMode.TIMESTAMP
                && (start == StartupMode.FULL
                        || (start == StartupMode.EARLIEST && !table.hasPrimaryKey()));
    }

    /** A table's mode is meant for its streaming readers. Only a time narrows a batch query. */
    private StartupMode start() {
        StartupMode start = SourceOptions.STARTUP_MODE.get(table.options());
        return isBatch() && start != StartupMode.TIMESTAMP ? StartupMode.FULL : start;
    }

    Set<ChangeKind> changeKinds() {
        return table.view() != View.ROWS || readsCurrentRows()
                ? Set.of(ChangeKind.INSERT)
                : table.stored().definition().changeKinds();
    }

    /** A +U that fails a filter is then all that takes its key's old row out of the result. */
    private boolean emitsUpserts() {
        return !isInsertOnly() && !changeKinds().contains(ChangeKind.UPDATE_BEFORE);
    }

    boolean isInsertOnly() {
        return changeKinds().equals(Set.of(ChangeKind.INSERT));
    }

    @Override
    public DataStream<RowData> produceDataStream(
            ProviderContext provider, StreamExecutionEnvironment env) {
        String name = table.stored().path().toString();
        // Not sooner: the planner also asks for the scan of a table that it only looks up or
        // deletes from.
        if (isBatch() && !isInsertOnly()) {
            throw FlussLiteException.invalid(
                    "A batch query reads the current rows of %s, not its changes between times. Set '%s' to 'full' and '%s' to 'unbounded', run the query in streaming mode, or read `%s`.",
                    name,
                    SourceOptions.STARTUP_MODE.key(),
                    SourceOptions.BOUNDED_MODE.key(),
                    View.CHANGELOG.nameOf(table.stored().path().table()));
        }
        if (pushdown.counts() > 0) {
            DataStreamSource<Long> trigger = env.fromSequence(1, 1).setParallelism(1);
            provider.generateUid("count").ifPresent(trigger::uid);
            RowType counts =
                    RowType.of(
                            Collections.nCopies(pushdown.counts(), new BigIntType(false))
                                    .toArray(LogicalType[]::new));
            return trigger.name("Count " + name)
                    .map(new Count(source(), pushdown.counts()), InternalTypeInfo.of(counts))
                    .setParallelism(1);
        }
        DataStreamSource<RowData> rows =
                env.fromSource(
                        source(),
                        pushdown.watermarks().orElse(WatermarkStrategy.noWatermarks()),
                        name);
        SourceOptions.UID
                .find(table.options())
                .or(() -> provider.generateUid("source"))
                .ifPresent(rows::uid);
        if (!plannerCanShuffle()) {
            SourceOptions.PARALLELISM.find(table.options()).ifPresent(rows::setParallelism);
        }
        return rows;
    }

    @Override
    public Optional<Integer> getParallelism() {
        return SourceOptions.PARALLELISM
                .find(table.options())
                .filter(readers -> pushdown.counts() == 0 && plannerCanShuffle());
    }

    FlussLiteSource<RowData> source() {
        FlussLiteSourceBuilder<RowData> builder =
                FlussLiteSource.<RowData>builder()
                        .setOptions(ConnectorOptions.select(table.options(), SourceOptions.ALL))
                        .setDatabase(table.stored().path().database())
                        .setTable(table.view().nameOf(table.stored().path().table()))
                        .setProjectedFields(pushdown.fields())
                        .setMetadata(pushdown.metadata().toArray(Metadata[]::new))
                        .setDeserializationSchema(FlussLiteDeserializationSchema.rowData());
        if (start() != SourceOptions.STARTUP_MODE.get(table.options())) {
            builder.setStartingOffsets(OffsetsInitializer.full());
        }
        String zone = session.get(TableConfigOptions.LOCAL_TIME_ZONE);
        if (!zone.equals(TableConfigOptions.LOCAL_TIME_ZONE.defaultValue())) {
            builder.setTimeZone(ZoneId.of(zone));
        }
        if (isBatch()
                && SourceOptions.BOUNDED_MODE.get(table.options())
                        == SourceOptions.BoundedMode.UNBOUNDED) {
            builder.setBounded(OffsetsInitializer.latest());
        }
        // Rows that the filter drops still move the watermark, so with one they must be read.
        pushdown.filter()
                .ifPresent(
                        filter ->
                                builder.setFilter(
                                        filter,
                                        pushdown.watermarks().isPresent() || emitsUpserts()
                                                ? Filtering.PARTITIONS
                                                : Filtering.BATCHES));
        pushdown.limit().ifPresent(builder::setLimit);
        return builder.build();
    }

    /**
     * After a source with a parallelism of its own, the planner shuffles changes by the key's
     * places in the table, whatever the projection. Where those are wrong, the next steps keep that
     * parallelism.
     */
    private boolean plannerCanShuffle() {
        List<String> declared = table.rowType().getFieldNames();
        return isInsertOnly()
                || (table.declared().getResolvedSchema().getPrimaryKey().isPresent()
                        && table.stored().schema().primaryKey().stream()
                                .allMatch(
                                        key ->
                                                pushdown.fields().indexOf(key)
                                                        == declared.indexOf(key)));
    }

    /** Asks when the job runs, since a plan may be kept. */
    private record Count(FlussLiteSource<?> source, int copies)
            implements MapFunction<Long, RowData> {
        @Override
        public RowData map(Long trigger) {
            return GenericRowData.of(Collections.nCopies(copies, source.size().rows()).toArray());
        }
    }
}
