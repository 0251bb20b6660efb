package io.flusslite.testkit.flink;

import io.flusslite.common.api.Internal;
import io.flusslite.common.api.PublicApi;
import io.flusslite.testkit.Await;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.client.JobInitializationException;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.minicluster.MiniCluster;

/** A job on a {@link LocalFlink}. Every method returns when its effect is complete. */
@PublicApi
public final class RunningJob {
    private final MiniCluster cluster;
    private final JobID id;
    private final String savepoints;
    private final Await await;

    RunningJob(MiniCluster cluster, JobID id, String savepoints, Await await) {
        this.cluster = cluster;
        this.id = id;
        this.savepoints = savepoints;
        this.await = await;
    }

    /** The same job, with another limit on each wait. */
    public RunningJob within(Duration limit) {
        return new RunningJob(cluster, id, savepoints, new Await(limit));
    }

    public JobID id() {
        return id;
    }

    public JobStatus status() {
        return await.result("the job's status", cluster.getJobStatus(id));
    }

    @Internal
    public AccessExecutionGraph graph() {
        return await.result("the job's graph", cluster.getExecutionGraph(id));
    }

    /**
     * Repeats a check until it passes. If the job fails, this fails at once, with the job's
     * failure.
     */
    public void awaitThat(Await.Check check) {
        await.untilAsserted(
                () -> {
                    requireNotFailed();
                    check.run();
                });
    }

    /** Likewise for a condition. {@code what} continues the sentence "Waited for". */
    public void awaitUntil(String what, BooleanSupplier condition) {
        await.until(
                what,
                () -> {
                    requireNotFailed();
                    return condition.getAsBoolean();
                });
    }

    /** Waits until each task runs or has finished, before which Flink declines checkpoints. */
    public RunningJob awaitRunning() {
        awaitUntil(
                "every task to run",
                () -> {
                    List<ExecutionState> states = new ArrayList<>();
                    graph().getAllExecutionVertices()
                            .forEach(task -> states.add(task.getExecutionState()));
                    return !states.isEmpty()
                            && Set.of(ExecutionState.RUNNING, ExecutionState.FINISHED)
                                    .containsAll(states);
                });
        return this;
    }

    /** Completes a checkpoint, and returns its path. */
    public String checkpoint() {
        return save("a checkpoint", () -> cluster.triggerCheckpoint(id));
    }

    /** Takes a savepoint while the job goes on, and returns its path. */
    public String savepoint() {
        return save(
                "a savepoint",
                () ->
                        cluster.triggerSavepoint(
                                id,
                                savepoints,
                                /* cancelJob= */ false,
                                SavepointFormatType.CANONICAL));
    }

    /** Stops the job with a savepoint, and returns its path. */
    public String stopWithSavepoint() {
        return stop(/* drain= */ false);
    }

    /** Ends the job as if its input had ended: event-time timers fire, and buffers are flushed. */
    public void drain() {
        stop(/* drain= */ true);
    }

    /** Cancels the job, unless it has ended. */
    public void cancel() {
        // Flink refuses to cancel a job that has ended, which it may do at any moment.
        await.result(
                "the job to be cancelled",
                cluster.cancelJob(id).handle((acknowledged, refused) -> id));
        awaitEnd();
    }

    /** Waits for the job's end, which must be a success. */
    public void awaitFinished() {
        awaitEnd();
        requireNotFailed();
        if (status() != JobStatus.FINISHED) {
            throw new AssertionError("The job ended as " + status() + ".");
        }
    }

    /** Waits for the job's end, which must be a failure, and returns that. */
    public Throwable awaitFailure() {
        return awaitEnd()
                .orElseThrow(() -> new AssertionError("The job ended as " + status() + "."));
    }

    /** Completes when the job has ended, with its failure if it failed. */
    public CompletableFuture<Optional<Throwable>> ending() {
        return cluster.requestJobResult(id)
                .thenApply(
                        result ->
                                result.getSerializedThrowable()
                                        .map(
                                                failure ->
                                                        failure.deserializeError(
                                                                getClass().getClassLoader())));
    }

    /** As Flink's own clients do, so that a savepoint that does not fit fails the submission. */
    void awaitInitialized() {
        await.until("the job to be set up", () -> status() != JobStatus.INITIALIZING);
        if (status() == JobStatus.FAILED
                && awaitFailure() instanceof JobInitializationException e) {
            throw failed(e);
        }
    }

    private String stop(boolean drain) {
        String path =
                save(
                        "the job to stop",
                        () ->
                                cluster.stopWithSavepoint(
                                        id, savepoints, drain, SavepointFormatType.CANONICAL));
        awaitFinished();
        return path;
    }

    private String save(String what, Supplier<CompletableFuture<String>> trigger) {
        awaitRunning();
        return await.result(what, trigger.get());
    }

    private Optional<Throwable> awaitEnd() {
        return await.result("the job to end", ending());
    }

    /** Not an assertion's failure, which a wait would try again. */
    private void requireNotFailed() {
        if (status() == JobStatus.FAILED) {
            throw failed(awaitFailure());
        }
    }

    private static RuntimeException failed(Throwable cause) {
        return new IllegalStateException("The job failed: " + Failures.describe(cause), cause);
    }
}
