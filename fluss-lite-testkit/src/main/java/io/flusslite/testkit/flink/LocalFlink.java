package io.flusslite.testkit.flink;

import io.flusslite.common.api.Internal;
import io.flusslite.common.api.PublicApi;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.testkit.Await;
import io.flusslite.testkit.Folders;
import java.net.MalformedURLException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.dag.Pipeline;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.PipelineExecutor;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.minicluster.MiniClusterJobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * A Flink cluster in this JVM, which listens on loopback only. Its checkpoints and savepoints are
 * in a temporary folder, which goes when it is closed.
 */
@PublicApi
public final class LocalFlink implements AutoCloseable {
    private static final String LOOPBACK = "127.0.0.1";
    private static final int SLOTS = 32;

    private final Path folder = Folders.createTemporary("fluss-lite-flink-");
    private final MiniCluster cluster;
    private final Shared<PipelineExecutor> executor;
    private final Queue<Runnable> releases = new ConcurrentLinkedQueue<>();

    private LocalFlink(Map<String, String> more) {
        Configuration options = onLoopback();
        options.setString("io.tmp.dirs", folder.toString());
        options.setString("taskmanager.memory.network.min", "256mb");
        options.setString("taskmanager.memory.network.max", "256mb");
        // Shared out evenly, and taken only when used. A batch sort or join needs tens of MB.
        options.setString("taskmanager.memory.managed.size", SLOTS * 128 + "mb");
        // By default each result of a batch job takes 16 MB of the network's memory.
        options.setString("taskmanager.network.sort-shuffle.min-buffers", "64");
        more.forEach(options::setString);
        cluster =
                new MiniCluster(
                        new MiniClusterConfiguration.Builder()
                                .setConfiguration(options)
                                .setNumSlotsPerTaskManager(SLOTS)
                                .build());
        try {
            cluster.start();
        } catch (Exception e) {
            Folders.delete(folder);
            throw new FlussLiteException(
                    ErrorCode.UNAVAILABLE, "Flink did not start: " + Failures.describe(e), e);
        }
        executor = Shared.<PipelineExecutor>of(this::execute);
    }

    public static LocalFlink start() {
        return start(Map.of());
    }

    /** With options of the cluster's, which a job cannot set. */
    public static LocalFlink start(Map<String, String> clusterOptions) {
        return new LocalFlink(clusterOptions);
    }

    /** The options that keep a Flink cluster to this machine. */
    @Internal
    public static Configuration onLoopback() {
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
        return options;
    }

    @Internal
    public MiniCluster cluster() {
        return cluster;
    }

    /** The options of a job here. It takes checkpoints, and restarts, only when told to. */
    public Map<String, String> jobOptions() {
        Map<String, String> options = new TreeMap<>(InJvmExecutor.target(executor));
        options.put("restart-strategy.type", "none");
        options.put("execution.buffer-timeout.interval", "10ms");
        options.put("execution.checkpointing.dir", uri("checkpoints"));
        return options;
    }

    /** Likewise, with a check that may refuse each job. They last until {@link #reset}. */
    @Internal
    public Map<String, String> jobOptions(Consumer<PlannedJob> check) {
        Shared<PipelineExecutor> checking =
                Shared.<PipelineExecutor>of(
                        (pipeline, options, classLoader) -> {
                            check.accept(new PlannedJob(pipeline, options, classLoader));
                            return execute(pipeline, options, classLoader);
                        });
        releases.add(checking::forget);
        Map<String, String> options = jobOptions();
        options.putAll(InJvmExecutor.target(checking));
        return options;
    }

    /** The options that send jobs here through REST, as a client that lists or stops them needs. */
    @Internal
    public Map<String, String> restTarget() {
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

    /** An environment whose jobs run here, with {@link #jobOptions} and then these. */
    public StreamExecutionEnvironment env(Configuration options) {
        Configuration all = Configuration.fromMap(jobOptions());
        all.addAll(options);
        return new StreamExecutionEnvironment(all);
    }

    /** A hold that lets this many rows by. It lasts until {@link #reset}. */
    public Hold holdAfter(long rows) {
        Hold hold = new Hold().allow(rows);
        releases.add(hold::close);
        return hold;
    }

    /** An empty recording. It lasts until {@link #reset}. */
    public <T> Recording<T> recording() {
        Recording<T> recording = new Recording<>();
        releases.add(recording::close);
        return recording;
    }

    /** Submits the job that was built on one of this cluster's environments. */
    public RunningJob start(StreamExecutionEnvironment env) throws Exception {
        return job(env.executeAsync().getJobID());
    }

    @Internal
    public RunningJob start(PlannedJob planned) throws MalformedURLException {
        Hold.attachedTo(planned.options())
                .ifPresent(hold -> planned.sources().forEach(hold::apply));
        JobGraph graph = planned.compile();
        Await.USUAL.result("Flink to take the job", cluster.submitJob(graph));
        return job(graph.getJobID());
    }

    public RunningJob job(JobID id) {
        return new RunningJob(cluster, id, uri("savepoints"), Await.USUAL);
    }

    public List<RunningJob> runningJobs() {
        return Await.USUAL.result("the list of jobs", cluster.listJobs()).stream()
                .filter(job -> !job.getJobState().isGloballyTerminalState())
                .map(job -> job(job.getJobId()))
                .toList();
    }

    /** Cancels every job, and frees every hold and recording. */
    @Internal
    public void reset() {
        runningJobs().forEach(RunningJob::cancel);
        for (Runnable release = releases.poll(); release != null; release = releases.poll()) {
            release.run();
        }
    }

    /** Cancels the jobs first, so that their sources can tell the server that they have ended. */
    @Override
    public void close() {
        try {
            reset();
        } finally {
            executor.forget();
            Await.USUAL.result("Flink to stop", cluster.closeAsync());
            Folders.delete(folder);
        }
    }

    private CompletableFuture<JobClient> execute(
            Pipeline pipeline, Configuration options, ClassLoader classLoader)
            throws MalformedURLException {
        RunningJob job = start(new PlannedJob(pipeline, options, classLoader));
        job.awaitInitialized();
        return CompletableFuture.completedFuture(
                new MiniClusterJobClient(
                        job.id(),
                        cluster,
                        classLoader,
                        MiniClusterJobClient.JobFinalizationBehavior.NOTHING));
    }

    /** Flink would take the %20 of a proper URI for part of the name. */
    private String uri(String name) {
        return "file:" + folder.resolve(name);
    }
}
