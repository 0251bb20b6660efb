package io.flusslite.flink.source;

import io.flusslite.common.table.TableInfo;
import io.flusslite.flink.job.TableLineage;
import java.util.Optional;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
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
public final class FlussLiteSource<T>
        implements Source<T, FlussLiteSplit, EnumeratorCheckpoint>,
                ResultTypeQueryable<T>,
                LineageVertexProvider {
    private static final long serialVersionUID = 1L;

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
    public TableInfo table() {
        return config.table();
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
    public SourceReader<T, FlussLiteSplit> createReader(SourceReaderContext context)
            throws Exception {
        schema.open(config.rowType(), context.getUserCodeClassLoader().asClassLoader());
        return FlussLiteReader.create(config, schema, context);
    }

    @Override
    public SplitEnumerator<FlussLiteSplit, EnumeratorCheckpoint> createEnumerator(
            SplitEnumeratorContext<FlussLiteSplit> context) {
        return new FlussLiteEnumerator(config, context, Optional.empty());
    }

    @Override
    public SplitEnumerator<FlussLiteSplit, EnumeratorCheckpoint> restoreEnumerator(
            SplitEnumeratorContext<FlussLiteSplit> context, EnumeratorCheckpoint checkpoint) {
        return new FlussLiteEnumerator(config, context, Optional.of(checkpoint));
    }

    @Override
    public SimpleVersionedSerializer<FlussLiteSplit> getSplitSerializer() {
        return new FlussLiteSplit.Serializer();
    }

    @Override
    public SimpleVersionedSerializer<EnumeratorCheckpoint> getEnumeratorCheckpointSerializer() {
        return new EnumeratorCheckpoint.Serializer();
    }
}
