package io.flusslite.flink.table;

import io.flusslite.flink.lookup.BucketPartitioner;
import io.flusslite.flink.lookup.LookupPlan;
import java.util.Optional;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.connector.source.abilities.SupportsLookupCustomShuffle;
import org.apache.flink.table.connector.source.abilities.SupportsLookupCustomShuffle.InputDataPartitioner;

/**
 * The table source where {@link FlinkFeatures#LOOKUP_SHUFFLE} holds. Other classes use only {@link
 * #create}, so that no older Flink ever loads this one.
 */
final class ShufflingTableSource extends FlussLiteTableSource
        implements SupportsLookupCustomShuffle {
    /** The planner asks for a join's partitioner right after its provider, and names no keys. */
    private Optional<LookupPlan> latestJoin = Optional.empty();

    private ShufflingTableSource(DeclaredTable table, ReadableConfig session) {
        super(table, session);
    }

    static FlussLiteTableSource create(DeclaredTable table, ReadableConfig session) {
        return new ShufflingTableSource(table, session);
    }

    @Override
    LookupPlan planLookup(LookupContext context) {
        LookupPlan plan = super.planLookup(context);
        latestJoin = Optional.of(plan);
        return plan;
    }

    @Override
    public Optional<InputDataPartitioner> getPartitioner() {
        return latestJoin.map(BucketPartitioner::new);
    }
}
