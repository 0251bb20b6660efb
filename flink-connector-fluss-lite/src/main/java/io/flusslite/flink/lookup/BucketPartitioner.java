package io.flusslite.flink.lookup;

import io.flusslite.common.table.Column;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.flink.row.RowKeys;
import java.util.List;
import java.util.function.ToIntBiFunction;
import org.apache.flink.table.connector.source.abilities.SupportsLookupCustomShuffle.InputDataPartitioner;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Sends all lookups of a bucket key to one subtask. As in the sink, subtasks get equal ranges of
 * the key's hash, so each asks as few buckets as can be and caches only its share.
 *
 * <p>Flink 1.20 cannot load this class.
 */
public final class BucketPartitioner implements InputDataPartitioner {
    private static final long serialVersionUID = 1L;

    private final LookupPlan plan;
    private transient @Nullable ToIntBiFunction<RowData, Integer> router;

    public BucketPartitioner(LookupPlan plan) {
        this.plan = plan;
    }

    @Override
    public int partition(RowData given, int subtasks) {
        if (router == null) {
            TableDefinition table = plan.table().definition();
            List<Column> joined = table.schema().select(plan.joinColumns());
            JoinValues values = new JoinValues(joined);
            RowKeys keys = new RowKeys(joined, table.schema().select(table.bucketKey()));
            // What can match nothing is never asked for, so any fixed subtask will do.
            router =
                    (next, count) ->
                            values.fit(next).map(wanted -> keys.hashRange(wanted, count)).orElse(0);
        }
        return router.applyAsInt(given, subtasks);
    }
}
