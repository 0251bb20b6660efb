package io.flusslite.bench.flink;

import java.util.Set;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.FactoryUtil;

/**
 * A {@code blackhole} that looks at what falls into it. Flink's own reads no field, which would
 * flatter a source that decodes lazily and let a wrong one pass.
 */
public final class ChecksumSinkFactory implements DynamicTableSinkFactory {
    static final String IDENTIFIER = "checksum";
    static final ConfigOption<String> TALLY =
            ConfigOptions.key("tally").stringType().noDefaultValue();

    @Override
    public String factoryIdentifier() {
        return IDENTIFIER;
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of(TALLY);
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of();
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context context) {
        return new TableSink(
                FactoryUtil.createTableFactoryHelper(this, context).getOptions().get(TALLY));
    }

    private record TableSink(String tallyId) implements DynamicTableSink {
        @Override
        public ChangelogMode getChangelogMode(ChangelogMode requested) {
            return requested;
        }

        @Override
        public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
            return SinkV2Provider.of(sink(tallyId));
        }

        @Override
        public DynamicTableSink copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return IDENTIFIER;
        }
    }

    private static Sink<RowData> sink(String tallyId) {
        return context ->
                new ChecksumWriter(
                        Tally.withId(tallyId), context.getTaskInfo().getIndexOfThisSubtask());
    }
}
