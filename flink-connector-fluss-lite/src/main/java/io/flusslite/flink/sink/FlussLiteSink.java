package io.flusslite.flink.sink;

import io.flusslite.client.TableWriter;
import io.flusslite.common.api.Internal;
import io.flusslite.common.api.PublicApi;
import io.flusslite.common.table.DeleteBehavior;
import io.flusslite.common.table.MergeEngine;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.flink.job.TableLineage;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.streaming.api.connector.sink2.SupportsPreWriteTopology;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.lineage.LineageVertex;
import org.apache.flink.streaming.api.lineage.LineageVertexProvider;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.SinkTransformation;

/**
 * Writes a stream to a table, at least once unless {@link SinkOptions#DELIVERY_GUARANTEE} says
 * otherwise.
 *
 * <p>A log table takes inserts. On a primary-key table, +I and +U replace their key's row and -D
 * removes it. A -U removes it too, unless another row with that key follows. An aggregation table
 * adds +I and +U to its row, and takes -U and -D back out.
 */
@PublicApi
public sealed class FlussLiteSink<T>
        implements Sink<T>, SupportsPreWriteTopology<T>, LineageVertexProvider
        permits ExactlyOnceSink {
    private static final long serialVersionUID = 1L;

    final Target<T> target;
    final Map<String, String> options;

    FlussLiteSink(Target<T> target, Map<String, String> options) {
        this.target = target;
        this.options = new TreeMap<>(options);
        TableDefinition table = target.table().definition();
        if (table.deleteBehavior() == DeleteBehavior.IGNORE
                && !table.merges(MergeEngine.AGGREGATION)) {
            this.options.put(
                    SinkOptions.IGNORE_DELETE.key(), "true"); // The server would drop them.
        }
    }

    public static <T> FlussLiteSinkBuilder<T> builder() {
        return new FlussLiteSinkBuilder<>();
    }

    /** The table, as it was when the sink was built. */
    @Internal
    public TableInfo table() {
        return target.table();
    }

    @Override
    public LineageVertex getLineageVertex() {
        return TableLineage.ofSink(table(), options);
    }

    @Override
    public SinkWriter<T> createWriter(WriterInitContext context) {
        return new FlussLiteSinkWriter<T, TableWriter>(
                target,
                options,
                context,
                client -> client.newWriter(target.table(), target.columns()));
    }

    /** The shape does not depend on parallelism, so that a savepoint restores at any other. */
    @Override
    public DataStream<T> addPreWriteTopology(DataStream<T> input) {
        target.checkInput(input.getType());
        StreamExecutionEnvironment env = input.getExecutionEnvironment();
        TableDefinition table = target.table().definition();
        Optional<BucketShuffle<T>> shuffle = shuffle(table);
        DataStream<T> routed =
                shuffle.map(by -> new PartitionTransformation<>(input.getTransformation(), by))
                        .map(shuffled -> new DataStream<>(env, shuffled))
                        .orElse(input);

        Duration timeout = SinkOptions.UPDATE_BEFORE_TIMEOUT.get(options);
        if (!table.schema().hasPrimaryKey()
                || table.merges(MergeEngine.AGGREGATION) // Every -U counts there.
                || timeout.isZero()
                || SinkOptions.IGNORE_DELETE.get(options)) {
            return routed;
        }
        var serializer = input.getType().createSerializer(env.getConfig().getSerializerConfig());
        SingleOutputStreamOperator<T> paired =
                routed.transform(
                        "Pair updates",
                        input.getType(),
                        new UpdatePairing<>(target, serializer, timeout, shuffle));
        return hasUid(env) ? paired.uid("pair-updates") : paired;
    }

    private Optional<BucketShuffle<T>> shuffle(TableDefinition table) {
        boolean wanted =
                SinkOptions.DISTRIBUTION_MODE.get(options) != SinkOptions.DistributionMode.NONE;
        return wanted && !table.bucketKey().isEmpty()
                ? Optional.of(new BucketShuffle<>(target))
                : Optional.empty();
    }

    /** Flink puts the sink's uid before that of its operators, and fails if only they have one. */
    private boolean hasUid(StreamExecutionEnvironment env) {
        List<?> uids =
                env.getTransformations().stream()
                        .filter(t -> t instanceof SinkTransformation<?, ?> s && equals(s.getSink()))
                        .map(t -> t.getUid())
                        .toList();
        return !uids.isEmpty() && !uids.contains(null);
    }
}
