package io.flusslite.flink.table;

import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.MergeEngine;
import io.flusslite.common.table.TableInfo;
import io.flusslite.flink.sink.SinkOptions;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.api.transformations.WithBoundedness;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.api.config.ExecutionConfigOptions.UpsertMaterialize;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

/**
 * Decides whether a query's changes need a {@link KeyOrder} on their way to a primary-key table.
 *
 * <p>One key's changes can swap whenever they take different paths: through a join's subtasks, or
 * merely through a source's buckets, if its key is not the table's. A sink cannot see the query's
 * key, so every updating query gets the step, at any parallelism, unless the user declines it.
 *
 * <p>Flink's planner has a materializer for this, but it turns each -U into a -D and drops the
 * delete of a row that an earlier job wrote. Newer planners leave it out for a sink that takes -U,
 * and where an older one has added it, it is taken out again.
 */
final class SinkInput {
    private final UpsertMaterialize setting;
    private final Duration stateTtl;

    SinkInput(ReadableConfig config) {
        setting = config.get(ExecutionConfigOptions.TABLE_EXEC_SINK_UPSERT_MATERIALIZE);
        stateTtl = config.get(ExecutionConfigOptions.IDLE_STATE_RETENTION);
    }

    /**
     * An exactly-once sink commits at checkpoints and at the end, so a job with neither would show
     * no row.
     */
    static void requireCommits(DataStream<RowData> rows, Map<String, String> options) {
        if (SinkOptions.DELIVERY_GUARANTEE.get(options) == SinkOptions.Guarantee.EXACTLY_ONCE
                && !rows.getExecutionEnvironment().getCheckpointConfig().isCheckpointingEnabled()
                && rows.getTransformation().getTransitivePredecessors().stream()
                        .anyMatch(
                                step ->
                                        step instanceof WithBoundedness source
                                                && source.getBoundedness()
                                                        != Boundedness.BOUNDED)) {
            throw FlussLiteException.invalid(
                    "With '%s' = 'exactly-once', rows become visible at checkpoints, and this endless job takes none. Set 'execution.checkpointing.interval'.",
                    SinkOptions.DELIVERY_GUARANTEE.key());
        }
    }

    static boolean isInsertOnly(Set<RowKind> kinds) {
        return kinds.equals(Set.of(RowKind.INSERT));
    }

    /** The same changes, such that each key's last one is its final state. */
    DataStream<RowData> inKeyOrder(
            DataStream<RowData> planned,
            Set<RowKind> kinds,
            TableInfo table,
            Optional<String> uid) {
        DataStream<RowData> rows =
                new DataStream<>(
                        planned.getExecutionEnvironment(),
                        withoutMaterializer(planned.getTransformation()));
        if (isInsertOnly(kinds)
                || setting == UpsertMaterialize.NONE
                || table.definition()
                        .merges(MergeEngine.AGGREGATION) // It must count each row once.
                || !table.definition().changeKinds().contains(ChangeKind.UPDATE_AFTER)) {
            return rows;
        }
        SingleOutputStreamOperator<RowData> ordered =
                rows.keyBy(new KeyOrder.PrimaryKey(table.schema()), Types.STRING)
                        .process(new KeyOrder(table, stateTtl), rows.getType())
                        .name("Order by key");
        ordered.getTransformation().setParallelism(planned.getParallelism(), false);
        uid.ifPresent(ordered::uid);
        return ordered;
    }

    /** The materializer follows its own shuffle, and at most the planner's timestamps follow it. */
    @SuppressWarnings("unchecked") // All three pass the sink's rows on.
    private static Transformation<RowData> withoutMaterializer(Transformation<RowData> planned) {
        Transformation<?> last =
                isNamed(planned, "StreamRecordTimestampInserter") ? inputOf(planned) : planned;
        return isNamed(last, "SinkMaterializer")
                        && ((OneInputTransformation<?, ?>) last).getStateKeySelector() != null
                ? (Transformation<RowData>) inputOf(inputOf(last))
                : planned;
    }

    private static boolean isNamed(Transformation<?> step, String operator) {
        return step.getName().startsWith(operator) && step instanceof OneInputTransformation;
    }

    private static Transformation<?> inputOf(Transformation<?> step) {
        return step.getInputs().get(0);
    }
}
