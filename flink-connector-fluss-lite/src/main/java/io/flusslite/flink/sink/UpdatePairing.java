package io.flusslite.flink.sink;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.Schema;
import io.flusslite.flink.job.JobFailures;
import io.flusslite.flink.row.RowKeys;
import java.time.Duration;
import java.util.Optional;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Holds each -U back from the writer, for which it is a delete. If a row with its key follows, the
 * -U is dropped and the table sees one update. If none does, because the key changed or a filter
 * took the +U, it goes on after the timeout or at the end of input.
 *
 * <p>A held row must be in the subtask that gets its key's later rows, or its delete could follow
 * them. After a {@link BucketShuffle} that subtask is known at any parallelism, so held rows are
 * checkpointed, as union state: that is why this is not part of the writer. With no shuffle it is
 * not known, and a checkpoint releases them.
 */
@SuppressWarnings({"serial", "NullAway.Init"}) // Flink calls initializeState before all else.
final class UpdatePairing<T> extends AbstractStreamOperator<T>
        implements OneInputStreamOperator<T, T>, BoundedOneInput {
    private static final int TICKS_PER_TIMEOUT = 8;

    /** A restored job's sources take a while to deliver their first rows. */
    private static final int TICKS_AFTER_RESTORE = 10 * TICKS_PER_TIMEOUT;

    private final Target<T> target;
    private final TypeSerializer<T> serializer;
    private final Duration timeout;
    private final @Nullable BucketShuffle<T> shuffle;

    private transient FlussLiteSerializationSchema<T> schema;
    private transient RowKeys keys;
    private transient HeldRows<T> held;
    private transient @Nullable HeldState<T> state;

    UpdatePairing(
            Target<T> target,
            TypeSerializer<T> serializer,
            Duration timeout,
            Optional<BucketShuffle<T>> shuffle) {
        this.target = target;
        this.serializer = serializer;
        this.timeout = timeout;
        this.shuffle = shuffle.orElse(null);
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        Schema columns = target.table().schema();
        keys = new RowKeys(columns, columns.primaryKey());
        schema = target.openSchema();
        held = new HeldRows<>();
        if (shuffle != null) {
            state = HeldState.of(context.getOperatorStateStore(), target, serializer);
        }
    }

    @Override
    public void open() throws Exception {
        if (shuffle != null && state != null) {
            TaskInfo task = getRuntimeContext().getTaskInfo();
            for (T value : state.restored()) {
                int owner = shuffle.writerOf(value, task.getNumberOfParallelSubtasks());
                if (owner == task.getIndexOfThisSubtask()) {
                    hold(keys.key(schema.serialize(value)), value, TICKS_AFTER_RESTORE);
                }
            }
        }
        scheduleTick();
    }

    @Override
    public void processElement(StreamRecord<T> record) {
        try {
            pair(record);
        } catch (FlussLiteException e) {
            throw JobFailures.ofRow(e);
        }
    }

    private void pair(StreamRecord<T> record) {
        RowData row = schema.serialize(record.getValue());
        if (row.getRowKind() == RowKind.UPDATE_BEFORE) {
            hold(keys.key(row), serializer.copy(record.getValue()), TICKS_PER_TIMEOUT);
            return;
        }
        if (!held.isEmpty()) {
            held.supersede(keys.key(row));
        }
        output.collect(record);
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpointId) {
        if (state == null) {
            held.releaseAll().forEach(this::release);
        }
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        if (state != null) {
            state.update(held.rows());
        }
    }

    @Override
    public void endInput() {
        held.releaseAll().forEach(this::release);
    }

    private void hold(String key, T value, int ticks) {
        held.hold(key, value, ticks).ifPresent(this::release);
    }

    private void release(T value) {
        output.collect(new StreamRecord<>(value));
    }

    /** Each tick schedules the next when it has run, so that missed ticks do not pile up. */
    @SuppressWarnings("FutureReturnValueIgnored") // A timer's failure fails the task.
    private void scheduleTick() {
        long delayMillis = Math.max(1, timeout.toMillis() / TICKS_PER_TIMEOUT);
        getProcessingTimeService()
                .registerTimer(
                        getProcessingTimeService().getCurrentProcessingTime() + delayMillis,
                        time -> {
                            held.tick().forEach(this::release);
                            scheduleTick();
                        });
    }
}
