package io.flusslite.flink.table;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.flink.source.FlussLiteDeserializationSchema;
import io.flusslite.flink.source.FlussLiteSource;
import io.flusslite.flink.source.FlussLiteSourceBuilder;
import io.flusslite.flink.source.OffsetsInitializer;
import io.flusslite.flink.source.SourceOptions;
import io.flusslite.flink.source.state.StartupMode;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSource;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsWatermarkPushDown;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;

/**
 * The planner's view of {@link FlussLiteSource}. In batch mode it reads what is there, and ends.
 */
final class FlussLiteTableSource
        implements ScanTableSource,
                LookupTableSource,
                SupportsProjectionPushDown,
                SupportsWatermarkPushDown {
    private final DeclaredTable table;
    private final ReadableConfig session;
    private final boolean batch;
    private List<String> fields;
    private WatermarkStrategy<RowData> watermarks = WatermarkStrategy.noWatermarks();

    FlussLiteTableSource(DeclaredTable table, ReadableConfig session) {
        this.table = table;
        this.session = session;
        batch = session.get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH;
        fields = table.rowType().getFieldNames();
    }

    @Override
    public ChangelogMode getChangelogMode() {
        return table.hasPrimaryKey() && !batch ? ChangelogMode.all() : ChangelogMode.insertOnly();
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        if (batch
                && table.hasPrimaryKey()
                && SourceOptions.STARTUP_MODE.get(table.options()) != StartupMode.FULL) {
            throw FlussLiteException.invalid(
                    "A batch query reads the current rows of %s, not its changes. Set '%s' to"
                            + " 'full', or run the query in streaming mode.",
                    table.stored().path(), SourceOptions.STARTUP_MODE.key());
        }
        return new DataStreamScanProvider() {
            @Override
            public DataStream<RowData> produceDataStream(
                    ProviderContext provider, StreamExecutionEnvironment env) {
                DataStreamSource<RowData> rows =
                        env.fromSource(buildSource(), watermarks, table.stored().path().toString());
                SourceOptions.UID
                        .find(table.options())
                        .or(() -> provider.generateUid("source"))
                        .ifPresent(rows::uid);
                return rows;
            }

            @Override
            public boolean isBounded() {
                return batch;
            }

            @Override
            public Optional<Integer> getParallelism() {
                return SourceOptions.PARALLELISM.find(table.options());
            }
        };
    }

    @Override
    public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext context) {
        throw Unsupported.feature("A lookup join", "Use a regular join, or one on event time.");
    }

    @Override
    public boolean supportsNestedProjection() {
        return false;
    }

    @Override
    public void applyProjection(int[][] projectedFields, DataType producedType) {
        fields = Stream.of(projectedFields).map(path -> fields.get(path[0])).toList();
    }

    @Override
    public void applyWatermark(WatermarkStrategy<RowData> strategy) {
        watermarks = strategy;
    }

    @Override
    public DynamicTableSource copy() {
        FlussLiteTableSource copy = new FlussLiteTableSource(table, session);
        copy.fields = fields;
        copy.watermarks = watermarks;
        return copy;
    }

    @Override
    public String asSummaryString() {
        return ConnectorOptions.IDENTIFIER;
    }

    private FlussLiteSource<RowData> buildSource() {
        FlussLiteSourceBuilder<RowData> builder =
                FlussLiteSource.<RowData>builder()
                        .setOptions(ConnectorOptions.select(table.options(), SourceOptions.ALL))
                        .setDatabase(table.stored().path().database())
                        .setTable(table.stored().path().table())
                        .setProjectedFields(fields)
                        .setDeserializationSchema(FlussLiteDeserializationSchema.rowData());
        String zone = session.get(TableConfigOptions.LOCAL_TIME_ZONE);
        if (!zone.equals(TableConfigOptions.LOCAL_TIME_ZONE.defaultValue())) {
            builder.setTimeZone(ZoneId.of(zone));
        }
        if (batch) {
            builder.setBounded(OffsetsInitializer.latest());
        }
        return builder.build();
    }
}
