package io.flusslite.shell;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.client.JobStatusMessage;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;

/** A Flink cluster in this JVM, which listens on loopback only. */
final class LocalFlink implements AutoCloseable {
    private static final String LOOPBACK = "127.0.0.1";
    private static final int SLOTS = 32;
    private static final Duration LIMIT = Duration.ofSeconds(30);

    private final MiniCluster cluster;

    LocalFlink() throws Exception {
        Configuration options = new Configuration();
        for (String host :
                List.of(
                        "jobmanager.bind-host",
                        "jobmanager.rpc.address",
                        "taskmanager.bind-host",
                        "taskmanager.host",
                        "rest.bind-address",
                        "rest.address")) {
            options.setString(host, LOOPBACK);
        }
        options.setString("rest.bind-port", "0");
        options.setString("taskmanager.memory.network.min", "128mb");
        options.setString("taskmanager.memory.network.max", "128mb");
        // Shared out evenly, and taken only when used. A batch sort or join needs tens of MB.
        options.setString("taskmanager.memory.managed.size", SLOTS * 128 + "mb");
        // By default each result of a batch job takes 16 MB of the network's memory.
        options.setString("taskmanager.network.sort-shuffle.min-buffers", "64");
        cluster =
                new MiniCluster(
                        new MiniClusterConfiguration.Builder()
                                .setConfiguration(options)
                                .setNumSlotsPerTaskManager(SLOTS)
                                .build());
        cluster.start();
    }

    /** The options that send a client's jobs here. */
    Map<String, String> target() {
        return Map.of(
                "execution.target",
                "remote",
                "execution.attached",
                "true",
                "rest.address",
                LOOPBACK,
                "rest.port",
                Integer.toString(cluster.getRestAddress().join().getPort()));
    }

    /** Completes when a job has ended, with its failure if it failed. */
    CompletableFuture<Optional<Throwable>> ending(JobID job) {
        return cluster.requestJobResult(job)
                .thenApply(
                        result ->
                                result.getSerializedThrowable()
                                        .map(
                                                failure ->
                                                        failure.deserializeError(
                                                                getClass().getClassLoader())));
    }

    List<JobID> runningJobs() {
        return cluster.listJobs().join().stream()
                .filter(job -> !job.getJobState().isGloballyTerminalState())
                .map(JobStatusMessage::getJobId)
                .toList();
    }

    /** Cancels the jobs first, so that their sources can tell the server that they have ended. */
    @Override
    public void close() throws Exception {
        CompletableFuture<?>[] cancelled =
                runningJobs().stream()
                        .map(job -> cluster.cancelJob(job).thenCompose(acknowledged -> ending(job)))
                        .toArray(CompletableFuture<?>[]::new);
        CompletableFuture.allOf(cancelled)
                .orTimeout(LIMIT.toSeconds(), TimeUnit.SECONDS)
                .exceptionally(endedOrStuck -> null)
                .join();
        cluster.closeAsync().get(LIMIT.toSeconds(), TimeUnit.SECONDS);
    }
}
