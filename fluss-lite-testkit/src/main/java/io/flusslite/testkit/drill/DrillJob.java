package io.flusslite.testkit.drill;

import static java.util.Objects.requireNonNullElse;

import io.flusslite.common.api.Internal;
import io.flusslite.common.api.PublicApi;
import io.flusslite.testkit.flink.PlannedJob;
import io.flusslite.testkit.rows.Values;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/**
 * A job to drill. It is built anew for each start, as it would be for each deployment.
 *
 * <p>Its result is what it leaves in the fluss-lite tables that it writes, and what reaches its
 * other sinks. Those sinks are replaced, so nothing leaves the test. There, retractions cancel the
 * rows that they name, and all else counts, unless the job is {@link #keyedBy keyed}.
 */
@PublicApi
public final class DrillJob {
    private final PlannedJob.Submission submission;
    private final Function<Object, Optional<Object>> key;

    /** Adds a whole job to an environment. It may also execute it, or a SQL statement. */
    @FunctionalInterface
    @PublicApi
    public interface Definition {
        void define(StreamExecutionEnvironment env) throws Exception;
    }

    /** Adds a job without its sink to an environment. */
    @FunctionalInterface
    @PublicApi
    public interface StreamDefinition<T> {
        DataStream<T> define(StreamExecutionEnvironment env) throws Exception;
    }

    private DrillJob(PlannedJob.Submission submission, Function<Object, Optional<Object>> key) {
        this.submission = submission;
        this.key = key;
    }

    public static DrillJob of(Definition job) {
        return submittedBy(
                options -> {
                    StreamExecutionEnvironment env =
                            new StreamExecutionEnvironment(Configuration.fromMap(options));
                    job.define(env);
                    env.executeAsync();
                });
    }

    /** A job whose result is a stream's records. */
    public static <T> DrillJob ofStream(StreamDefinition<T> job) {
        return of(
                env -> {
                    DataStream<T> results = job.define(env);
                    // The job's chains, and the ids that follow from them, must not depend on this
                    // sink.
                    results.sinkTo(new DiscardingSink<>())
                            .setParallelism(results.getParallelism())
                            .disableChaining();
                });
    }

    /** A job that is not built on an environment of the drill's, such as one of a SQL gateway. */
    @Internal
    public static DrillJob submittedBy(PlannedJob.Submission submission) {
        return new DrillJob(submission, row -> Optional.empty());
    }

    /** Of the records of this type, only the last for each key counts, as with running totals. */
    public <T> DrillJob keyedBy(Class<T> type, Function<? super T, ?> keyOfRecord) {
        return new DrillJob(
                submission,
                row ->
                        type.isInstance(row)
                                ? Optional.of(
                                        requireNonNullElse(
                                                Values.comparable(
                                                        keyOfRecord.apply(type.cast(row))),
                                                "NULL"))
                                : key.apply(row));
    }

    PlannedJob plan(int parallelism) throws Exception {
        return PlannedJob.interceptedFrom(
                target -> {
                    Map<String, String> options = new TreeMap<>(target);
                    options.put("parallelism.default", Integer.toString(parallelism));
                    options.put("execution.runtime-mode", "streaming");
                    options.put("execution.buffer-timeout.interval", "10ms");
                    options.put("execution.checkpointing.interval", Trial.CHECKPOINT_INTERVAL);
                    submission.submit(options);
                });
    }

    Optional<Object> keyOf(Object row) {
        return key.apply(row);
    }
}
