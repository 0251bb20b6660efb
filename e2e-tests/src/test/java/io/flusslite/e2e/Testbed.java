package io.flusslite.e2e;

import static org.awaitility.Awaitility.await;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.protocol.CatalogMessages.Database;
import io.flusslite.common.protocol.LeaseMessages;
import io.flusslite.common.table.TablePath;
import io.flusslite.testkit.Folders;
import io.flusslite.testkit.ServerProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.runtime.client.JobStatusMessage;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.util.TestStreamEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.CollectionUtil;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A server, a Flink cluster and a database of the test's own:
 *
 * <pre>{@code @RegisterExtension final Testbed bed = new Testbed();}</pre>
 *
 * <p>All tests share the server and the cluster, which start when first used. The server takes a
 * snapshot of a changed bucket twice a second and retains one. A test may kill or restart it. After
 * each test its jobs are cancelled, and its database and all leases are dropped.
 */
public final class Testbed implements BeforeEachCallback, AfterEachCallback {
    /** The limit of every wait. */
    public static final Duration PATIENCE = Duration.ofSeconds(90);

    public static final String CATALOG = "lite";

    private static final int SLOTS = 16;
    private static final AtomicInteger DATABASES = new AtomicInteger();

    private final Map<String, String> clusterOptions;
    private ExtensionContext.Store shared;
    private ServerProcess server;
    private FlussLiteClient client;
    private String database;

    private record Flink(MiniCluster cluster, Path folder) implements AutoCloseable {
        @Override
        public void close() throws Exception {
            cluster.close();
            Folders.delete(folder);
        }
    }

    public Testbed() {
        this(Map.of());
    }

    /** With a cluster of its own, for options that a job cannot set. */
    public Testbed(Map<String, String> clusterOptions) {
        this.clusterOptions = clusterOptions;
    }

    /** Awaitility, with the usual limit. */
    public static ConditionFactory eventually() {
        return await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50));
    }

    /** The options that keep a Flink cluster to this machine. */
    public static Configuration onLoopback() {
        Configuration options = new Configuration();
        for (String part :
                List.of(
                        "jobmanager.bind-host",
                        "jobmanager.rpc.address",
                        "taskmanager.bind-host",
                        "taskmanager.host",
                        "rest.bind-address",
                        "rest.address")) {
            options.setString(part, "127.0.0.1");
        }
        options.setString("rest.bind-port", "0");
        return options;
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        shared = context.getRoot().getStore(ExtensionContext.Namespace.create(Testbed.class));
        server =
                shared.computeIfAbsent(
                        ServerProcess.class, key -> startServer(), ServerProcess.class);
        client = FlussLiteClient.connect(bootstrapServers());
        database = "db" + DATABASES.incrementAndGet();
        client.admin().createDatabase(Database.named(database));
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        if (!server.handle().isAlive()) {
            server.restart();
        }
        if (shared.get(clusterOptions) != null) {
            for (JobStatusMessage job : cluster().listJobs().get()) {
                if (!job.getJobState().isGloballyTerminalState()) {
                    job(job.getJobId()).cancel();
                }
            }
        }
        Recording.forgetAll();
        SourceMetrics.forgetAll();
        try (FlussLiteClient closing = client) {
            for (LeaseMessages.LeaseInfo lease : leases()) {
                closing.leases()
                        .drop(new LeaseMessages.Drop(lease.id().name(), Optional.empty()))
                        .get();
            }
            closing.admin().dropDatabaseCascade(database);
        }
    }

    public ServerProcess server() {
        return server;
    }

    public String bootstrapServers() {
        return server.bootstrapServers();
    }

    public FlussLiteClient client() {
        return client;
    }

    public String database() {
        return database;
    }

    /** A table's path in this test's database. */
    public TablePath path(String table) {
        return new TablePath(database, table);
    }

    /** The server's leases, which are all this test's. */
    public List<LeaseMessages.LeaseInfo> leases() {
        return client.leases().list().join().leases();
    }

    public MiniCluster cluster() {
        return flink().cluster();
    }

    /** A streaming environment. It takes checkpoints, and restarts, only when told to. */
    public StreamExecutionEnvironment env(int parallelism) {
        return env(parallelism, new Configuration());
    }

    /** An environment whose job starts from a savepoint or a retained checkpoint. */
    public StreamExecutionEnvironment restoringEnv(String savepoint, int parallelism) {
        return env(
                parallelism,
                new Configuration().set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint));
    }

    /** An environment with more of Flink's options. */
    public StreamExecutionEnvironment env(int parallelism, Configuration options) {
        Configuration all =
                Configuration.fromMap(
                        Map.of(
                                "restart-strategy.type",
                                "none",
                                "execution.buffer-timeout.interval",
                                "10ms"));
        all.setString(
                "execution.checkpointing.dir",
                flink().folder().resolve("checkpoints").toUri().toString());
        all.set(CoreOptions.DEFAULT_PARALLELISM, parallelism);
        all.addAll(options);
        return new TestStreamEnvironment(cluster(), all, parallelism, List.of(), List.of());
    }

    /** SQL on an environment, with the catalog and this test's database in use. */
    public StreamTableEnvironment sql(StreamExecutionEnvironment env) {
        EnvironmentSettings.Builder settings = EnvironmentSettings.newInstance();
        if (env.getConfiguration().get(ExecutionOptions.RUNTIME_MODE)
                == RuntimeExecutionMode.BATCH) {
            settings.inBatchMode();
        }
        StreamTableEnvironment sql = StreamTableEnvironment.create(env, settings.build());
        sql.executeSql(
                "CREATE CATALOG %s WITH ('type' = 'fluss-lite', 'bootstrap.servers' = '%s')"
                        .formatted(CATALOG, bootstrapServers()));
        sql.useCatalog(CATALOG);
        sql.useDatabase(database);
        return sql;
    }

    public StreamTableEnvironment streamingSql(int parallelism) {
        return sql(env(parallelism));
    }

    public StreamTableEnvironment batchSql(int parallelism) {
        return sql(
                env(
                        parallelism,
                        new Configuration()
                                .set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.BATCH)));
    }

    /** All rows of a result that ends. */
    public static List<Row> rows(TableResult result) throws Exception {
        try (CloseableIterator<Row> rows = result.collect()) {
            return CollectionUtil.iteratorToList(rows);
        }
    }

    /** Submits the job that was built on an environment. */
    public RunningJob start(StreamExecutionEnvironment env) throws Exception {
        return job(env.executeAsync().getJobID());
    }

    /** The job that a SQL statement started. */
    public RunningJob job(TableResult result) {
        return job(result.getJobClient().orElseThrow().getJobID());
    }

    private RunningJob job(JobID id) {
        return new RunningJob(cluster(), id, flink().folder().resolve("savepoints"));
    }

    private Flink flink() {
        return shared.computeIfAbsent(clusterOptions, Testbed::startFlink, Flink.class);
    }

    private static ServerProcess startServer() {
        Path log = Path.of("target", "logs", "server.log");
        log.toFile().delete();
        return ServerProcess.builder()
                .logFile(log)
                .option("kv.snapshot.interval", "500ms")
                .option("kv.snapshot.num-retained", "1")
                .option("kv.snapshot.lease.expiration-check-interval", "200ms")
                .option("log.retention.check-interval", "500ms")
                .start();
    }

    private static Flink startFlink(Map<String, String> more) {
        try {
            Path folder = Files.createTempDirectory("fluss-lite-e2e-");
            Configuration options = onLoopback();
            more.forEach(options::setString);
            options.setString(
                    "metrics.reporter.sources.factory.class", SourceMetrics.class.getName());
            options.setString("io.tmp.dirs", folder.toString());
            options.setString("taskmanager.memory.network.min", "256mb");
            options.setString("taskmanager.memory.network.max", "256mb");
            options.setString("taskmanager.memory.managed.size", "2gb");
            // The defaults give a batch job's every result 16 MB of the network's memory.
            options.setString("taskmanager.network.sort-shuffle.min-buffers", "64");
            MiniCluster cluster =
                    new MiniCluster(
                            new MiniClusterConfiguration.Builder()
                                    .setConfiguration(options)
                                    .setNumSlotsPerTaskManager(SLOTS)
                                    .build());
            cluster.start();
            return new Flink(cluster, folder);
        } catch (Exception e) {
            throw new AssertionError("Flink did not start", e);
        }
    }
}
