package io.flusslite.flink.sink;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.flink.job.JobFailures;
import io.flusslite.flink.row.RowKeys;
import java.util.function.ToIntBiFunction;
import org.apache.flink.runtime.io.network.api.writer.SubtaskStateMapper;
import org.apache.flink.runtime.plugable.SerializationDelegate;
import org.apache.flink.streaming.runtime.partitioner.StreamPartitioner;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Sends all rows of a bucket key to one writer.
 *
 * <p>Buckets are equal ranges of the key's hash, and so are the writers' shares. So every writer
 * gets the same load whatever the two counts are, and fills as few buckets as can be.
 *
 * <p>This is not a {@code partitionCustom}, which Flink 1.20 refuses in a job that has unaligned
 * checkpoints.
 */
@SuppressWarnings("serial") // Flink's partitioners travel only within one job.
final class BucketShuffle<T> extends StreamPartitioner<T> {
    private final Target<T> target;
    private transient @Nullable ToIntBiFunction<T, Integer> router;

    BucketShuffle(Target<T> target) {
        this.target = target;
    }

    /** The writer of a value, among {@code writers} of them. */
    int writerOf(T value, int writers) {
        if (writers == 1) {
            return 0;
        }
        if (router == null) {
            TableDefinition table = target.table().definition();
            RowKeys keys = new RowKeys(table.schema(), table.bucketKey());
            FlussLiteSerializationSchema<T> schema = target.openSchema();
            router = (next, count) -> keys.hashRange(schema.serialize(next), count);
        }
        try {
            return router.applyAsInt(value, writers);
        } catch (FlussLiteException e) {
            throw JobFailures.ofRow(e);
        }
    }

    @Override
    public int selectChannel(SerializationDelegate<StreamRecord<T>> record) {
        return writerOf(record.getInstance().getValue(), numberOfChannels);
    }

    /** Rows that a checkpoint caught in flight could be overtaken after a rescale. */
    @Override
    public boolean isSupportsUnalignedCheckpoint() {
        return false;
    }

    @Override
    public SubtaskStateMapper getDownstreamSubtaskStateMapper() {
        return SubtaskStateMapper.FULL;
    }

    @Override
    public boolean isPointwise() {
        return false;
    }

    @Override
    public StreamPartitioner<T> copy() {
        return new BucketShuffle<>(target);
    }

    @Override
    public String toString() {
        return "BUCKET";
    }
}
