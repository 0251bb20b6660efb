package io.flusslite.testkit.flink;

import io.flusslite.common.api.PublicApi;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * What a job has emitted, as an exactly-once sink would see it. After a failover or a restore,
 * {@link #rows} is what had arrived by that checkpoint, followed by what has arrived since.
 *
 * <p>A restored job may use the same recording or a new one. Two jobs that run at once need one
 * each.
 */
@PublicApi
public final class Recording<T> implements AutoCloseable {
    private final Shared<Recording<T>> shared = Shared.of(this);
    private final List<Shared<Tape<T>>> tapes = new ArrayList<>();

    /** What each subtask of the newest job stands on, ending with what it is writing. */
    private final Map<Integer, List<Tape.Part<T>>> subtasks = new TreeMap<>();

    private @Nullable JobID job;

    Recording() {}

    /** Ends a stream in this recording. For SQL, pass {@code tableEnv.toChangelogStream(query)}. */
    public Recording<T> record(DataStream<T> stream) {
        return record(stream, "recording");
    }

    /** Likewise, with a uid of its own for each of a job's recordings. */
    public Recording<T> record(DataStream<T> stream, String uid) {
        // Never chained, so that generated operator ids are the same at any parallelism.
        stream.global().sinkTo(sink()).name("Recording").uid(uid).setParallelism(1);
        return this;
    }

    /** A sink of any parallelism that writes to this recording. */
    public Sink<T> sink() {
        return new RecordingSink<>(shared);
    }

    /** In the order of their arrival. */
    public synchronized List<T> rows() {
        return parts().flatMap(Tape.Part::entries)
                .sorted(Comparator.comparingLong(Tape.Entry::number))
                .map(Tape.Entry::row)
                .toList();
    }

    public synchronized int size() {
        return parts().mapToInt(Tape.Part::size).sum();
    }

    @Override
    public synchronized void close() {
        shared.forget();
        tapes.forEach(Shared::forget);
    }

    /** Begins an attempt of a subtask, whose rows take the place of its earlier attempt's. */
    synchronized Shared<Tape<T>> begin(JobID jobId, int subtask, List<Tape.Part<T>> restored) {
        if (!jobId.equals(job)) {
            job = jobId;
            subtasks.clear();
        }
        Shared<Tape<T>> tape = Shared.of(new Tape<>());
        tapes.add(tape);
        subtasks.put(
                subtask, Stream.concat(restored.stream(), Stream.of(Tape.Part.all(tape))).toList());
        return tape;
    }

    private Stream<Tape.Part<T>> parts() {
        return subtasks.values().stream().flatMap(List::stream);
    }
}
