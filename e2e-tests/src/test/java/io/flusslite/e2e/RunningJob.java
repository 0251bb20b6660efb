package io.flusslite.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.executiongraph.AccessExecutionVertex;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.awaitility.core.ThrowingRunnable;

/** A job on the {@link Testbed}'s cluster. Every method returns when its effect is complete. */
public final class RunningJob {
    private final MiniCluster cluster;
    private final JobID id;
    private final String savepoints;

    RunningJob(MiniCluster cluster, JobID id, Path savepoints) {
        this.cluster = cluster;
        this.id = id;
        this.savepoints = savepoints.toUri().toString();
    }

    public JobID id() {
        return id;
    }

    public JobStatus status() {
        return get(cluster.getJobStatus(id));
    }

    /** A metric of the job's sources, summed over their readers and enumerators. */
    public long sourceMetric(String name) {
        return SourceMetrics.sum(id, name);
    }

    public AccessExecutionGraph graph() {
        return get(cluster.getExecutionGraph(id));
    }

    /** Waits for a condition, and fails at once with the job's own failure if the job fails. */
    public void awaitThat(ThrowingRunnable assertion) {
        Testbed.eventually().failFast(this::requireNotFailed).untilAsserted(assertion);
    }

    /** Waits until each task runs or has finished, before which Flink declines checkpoints. */
    public RunningJob awaitRunning() {
        awaitThat(
                () ->
                        assertThat(graph().getAllExecutionVertices())
                                .isNotEmpty()
                                .extracting(AccessExecutionVertex::getExecutionState)
                                .isSubsetOf(ExecutionState.RUNNING, ExecutionState.FINISHED));
        return this;
    }

    /** Completes a checkpoint, and returns its path. */
    public String checkpoint() {
        awaitRunning();
        return get(cluster.triggerCheckpoint(id));
    }

    /** Takes a savepoint while the job goes on, and returns its path. */
    public String savepoint() {
        awaitRunning();
        return get(cluster.triggerSavepoint(id, savepoints, false, SavepointFormatType.CANONICAL));
    }

    /** Stops the job with a savepoint, and returns its path. */
    public String stopWithSavepoint() {
        awaitRunning();
        String path =
                get(
                        cluster.stopWithSavepoint(
                                id, savepoints, false, SavepointFormatType.CANONICAL));
        awaitFinished();
        return path;
    }

    /** Cancels the job, unless it has ended. */
    public void cancel() {
        // Flink refuses to cancel a job that has ended, which it may do at any moment.
        get(cluster.cancelJob(id).handle((acknowledged, refused) -> id));
        result();
    }

    /** Waits for the job's end, which must be a success. */
    public void awaitFinished() {
        result();
        requireNotFailed();
        assertThat(status()).isEqualTo(JobStatus.FINISHED);
    }

    /** Waits for the job's end, which must be a failure, and returns that. */
    public Throwable awaitFailure() {
        return failure().orElseThrow(() -> new AssertionError("The job ended as " + status()));
    }

    private void requireNotFailed() {
        if (status() == JobStatus.FAILED) {
            throw new AssertionError("The job failed", awaitFailure());
        }
    }

    private Optional<Throwable> failure() {
        return result().getSerializedThrowable()
                .map(failure -> failure.deserializeError(getClass().getClassLoader()));
    }

    private JobResult result() {
        return get(cluster.requestJobResult(id));
    }

    private static <T> T get(CompletableFuture<T> future) {
        return future.copy().orTimeout(Testbed.PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
    }
}
