package io.flusslite.flink.source;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.api.Internal;
import io.flusslite.common.api.PublicApi;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.flink.job.TableLineage;
import java.util.Optional;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.DynamicParallelismInference;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.java.typeutils.ResultTypeQueryable;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.lineage.LineageVertex;
import org.apache.flink.streaming.api.lineage.LineageVertexProvider;

/**
 * Reads a table: by default a primary-key table's rows and then its changes, or a log table's
 * records. What it has yet to read is leased, so retention leaves that alone.
 *
 * <pre>{@code
 * FlussLiteSource<Row> source =
 *         FlussLiteSource.<Row>builder()
 *                 .setBootstrapServers("127.0.0.1:9123")
 *                 .setTable("orders")
 *                 .setDeserializationSchema(FlussLiteDeserializationSchema.row())
 *                 .build();
 * env.fromSource(source, WatermarkStrategy.noWatermarks(), "orders");
 * }</pre>
 */
@PublicApi
public final class FlussLiteSource<T>
        implements Source<T, FlussLiteSplit, EnumeratorCheckpoint>,
                ResultTypeQueryable<T>,
                DynamicParallelismInference,
                LineageVertexProvider {
    private static final long serialVersionUID = 1L;

    /** Fewer are not worth a task of their own. */
    private static final long ROWS_PER_READER = 100_000;

    private final SourceConfig config;
    private final FlussLiteDeserializationSchema<T> schema;

    FlussLiteSource(SourceConfig config, FlussLiteDeserializationSchema<T> schema) {
        this.config = config;
        this.schema = schema;
    }

    public static <T> FlussLiteSourceBuilder<T> builder() {
        return new FlussLiteSourceBuilder<>();
    }

    /** The table, as it was when the source was built. */
    @Internal
    public TableInfo table() {
        return config.table();
    }

    /** Whether its filter lets it read a partition. */
    @Internal
    public boolean reads(Partition partition) {
        return config.scan().selection().includes(partition);
    }

    /** Asks the server how many rows, or records of the log, the buckets that it reads have now. */
    @Internal
    public TableSize size() {
        try (FlussLiteClient client = config.connectReader()) {
            return TableSize.of(client.admin(), config.scan());
        }
    }

    /** For a batch job. A bucket has one reader. */
    @Override
    @Internal
    public int inferParallelism(Context context) {
        if (config.scan().isByKey()) {
            return 1;
        }
        TableSize size = size();
        long worthwhile = 1 + Math.min(size.rows(), config.output().limit()) / ROWS_PER_READER;
        return (int)
                Math.max(
                        1,
                        Math.min(
                                worthwhile,
                                Math.min(
                                        size.bucketsWithRows(),
                                        context.getParallelismInferenceUpperBound())));
    }

    @Override
    public Boundedness getBoundedness() {
        return config.bounded() ? Boundedness.BOUNDED : Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public LineageVertex getLineageVertex() {
        return TableLineage.ofSource(table(), config.options(), getBoundedness());
    }

    @Override
    public TypeInformation<T> getProducedType() {
        return schema.producedType(config.rowType());
    }

    @Override
    @Internal
    public SourceReader<T, FlussLiteSplit> createReader(SourceReaderContext context)
            throws Exception {
        schema.open(config.rowType(), context.getUserCodeClassLoader().asClassLoader());
        return FlussLiteReader.create(config, schema, context);
    }

    @Override
    @Internal
    public SplitEnumerator<FlussLiteSplit, EnumeratorCheckpoint> createEnumerator(
            SplitEnumeratorContext<FlussLiteSplit> context) {
        return new FlussLiteEnumerator(config, context, Optional.empty());
    }

    @Override
    @Internal
    public SplitEnumerator<FlussLiteSplit, EnumeratorCheckpoint> restoreEnumerator(
            SplitEnumeratorContext<FlussLiteSplit> context, EnumeratorCheckpoint checkpoint) {
        return new FlussLiteEnumerator(config, context, Optional.of(checkpoint));
    }

    @Override
    @Internal
    public SimpleVersionedSerializer<FlussLiteSplit> getSplitSerializer() {
        return new FlussLiteSplit.Serializer();
    }

    @Override
    @Internal
    public SimpleVersionedSerializer<EnumeratorCheckpoint> getEnumeratorCheckpointSerializer() {
        return new EnumeratorCheckpoint.Serializer();
    }
}
