package io.flusslite.flink.source;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.BucketId;
import io.flusslite.flink.job.JobFailures;
import io.flusslite.flink.source.state.Split;
import io.flusslite.flink.source.state.StateFormat;
import java.util.List;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** A {@link Split}, as Flink handles it. Its id is its bucket's. */
public record FlussLiteSplit(Split position) implements SourceSplit {
    @Override
    public String splitId() {
        return idOf(position.bucket());
    }

    static String idOf(BucketId bucket) {
        return bucket.toString();
    }

    static List<FlussLiteSplit> wrap(List<Split> splits) {
        return splits.stream().map(FlussLiteSplit::new).toList();
    }

    static final class Serializer implements SimpleVersionedSerializer<FlussLiteSplit> {
        @Override
        public int getVersion() {
            return StateFormat.VERSION;
        }

        @Override
        public byte[] serialize(FlussLiteSplit split) {
            return StateFormat.write(split.position());
        }

        @Override
        public FlussLiteSplit deserialize(int version, byte[] bytes) {
            try {
                return new FlussLiteSplit(StateFormat.read(version, bytes, Split.class));
            } catch (FlussLiteException e) {
                throw JobFailures.forGood(e);
            }
        }
    }
}
