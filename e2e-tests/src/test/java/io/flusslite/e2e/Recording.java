package io.flusslite.e2e;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.transformations.SourceTransformation;

/**
 * What a job has emitted, as an exactly-once sink would see it. After a failover or a restore,
 * {@link #rows} is what had arrived by that checkpoint, followed by what has arrived since. A
 * restored job may use the same recording or a new one; two jobs that run at once need one each.
 *
 * <p>It can also hold the job's sources after an exact number of rows. They then report that they
 * have nothing, so checkpoints and savepoints go through as usual.
 */
public final class Recording<T> {
    private static final AtomicInteger IDS = new AtomicInteger();
    private static final Map<Integer, Recording<?>> RECORDINGS = new ConcurrentHashMap<>();

    /** The rows of each attempt. They only grow, so a checkpoint stores a name and a length. */
    private static final Map<Integer, List<Object>> HISTORIES = new ConcurrentHashMap<>();

    private final int id = IDS.incrementAndGet();
    private final AtomicLong allowance = new AtomicLong(HeldSource.UNLIMITED);
    private volatile List<Object> history = List.of();

    public Recording() {
        RECORDINGS.put(id, this);
    }

    /** Ends a stream in this recording. For SQL, pass {@code tableEnv.toChangelogStream(query)}. */
    public Recording<T> record(DataStream<T> stream) {
        for (Transformation<?> step : stream.getTransformation().getTransitivePredecessors()) {
            if (step instanceof SourceTransformation<?, ?, ?> source) {
                makeHoldable(source);
            }
        }
        TypeSerializer<T> serializer =
                stream.getType()
                        .createSerializer(stream.getExecutionConfig().getSerializerConfig());
        // Never chained, so that generated operator ids are the same at any parallelism.
        stream.global()
                .map(new Recorder<>(id, serializer), Types.BOOLEAN)
                .uid("recording")
                .setParallelism(1)
                .sinkTo(new DiscardingSink<>())
                .uid("recording-end")
                .setParallelism(1);
        return this;
    }

    /** Lets the sources emit this many more rows between them. Call it while they emit none. */
    public Recording<T> holdAfter(long rows) {
        allowance.set(rows);
        return this;
    }

    /** Ends the hold. */
    public void resume() {
        allowance.set(HeldSource.UNLIMITED);
    }

    @SuppressWarnings("unchecked")
    public List<T> rows() {
        return (List<T>) new ArrayList<>(history);
    }

    public int size() {
        return history.size();
    }

    static AtomicLong allowance(int id) {
        return RECORDINGS.get(id).allowance;
    }

    static void forgetAll() {
        RECORDINGS.clear();
        HISTORIES.clear();
    }

    /** The planner makes a SQL job's source, so it can only be swapped afterwards. */
    private void makeHoldable(SourceTransformation<?, ?, ?> step) {
        try {
            Field source = SourceTransformation.class.getDeclaredField("source");
            source.setAccessible(true);
            source.set(step, new HeldSource<>(step.getSource(), id));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    private static final class Recorder<T> extends RichMapFunction<T, Boolean>
            implements CheckpointedFunction {
        private static final long serialVersionUID = 1L;

        private final int recording;
        private final TypeSerializer<T> serializer;
        private transient int historyId;
        private transient List<Object> history;
        private transient ListState<Tuple2<Integer, Integer>> state;

        Recorder(int recording, TypeSerializer<T> serializer) {
            this.recording = recording;
            this.serializer = serializer;
        }

        @Override
        public void initializeState(FunctionInitializationContext context) throws Exception {
            ListStateDescriptor<Tuple2<Integer, Integer>> descriptor =
                    new ListStateDescriptor<>("history", Types.TUPLE(Types.INT, Types.INT));
            state = context.getOperatorStateStore().getListState(descriptor);
            history = Collections.synchronizedList(new ArrayList<>());
            for (Tuple2<Integer, Integer> saved : state.get()) {
                history.addAll(new ArrayList<>(HISTORIES.get(saved.f0)).subList(0, saved.f1));
            }
            historyId = IDS.incrementAndGet();
            HISTORIES.put(historyId, history);
            RECORDINGS.get(recording).history = history;
        }

        @Override
        public Boolean map(T row) {
            return history.add(serializer.copy(row));
        }

        @Override
        public void snapshotState(FunctionSnapshotContext context) throws Exception {
            state.update(List.of(Tuple2.of(historyId, history.size())));
        }
    }
}
