package io.flusslite.testkit.junit;

import io.flusslite.client.Admin;
import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.admin.Database;
import io.flusslite.common.admin.LeaseInfo;
import io.flusslite.common.admin.Permission;
import io.flusslite.common.api.PublicApi;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.CatalogMessages;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TablePath;
import io.flusslite.testkit.Await;
import io.flusslite.testkit.Deployment;
import io.flusslite.testkit.LocalCluster;
import io.flusslite.testkit.ServerProcess;
import io.flusslite.testkit.drill.DrillJob;
import io.flusslite.testkit.drill.RestoreDrill;
import io.flusslite.testkit.flink.Hold;
import io.flusslite.testkit.flink.LocalFlink;
import io.flusslite.testkit.flink.Recording;
import io.flusslite.testkit.flink.RunningJob;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Gives each test a real, empty server or cluster, and a Flink beside it.
 *
 * <pre>{@code @RegisterExtension final FlussLite lite = FlussLite.create();}</pre>
 *
 * <p>It serves from before a test's {@code @BeforeEach} methods until after its {@code @AfterEach}
 * methods. Then killed servers come back, jobs are cancelled, and tables and leases are dropped.
 * The processes go on to the next test with the same options, in any class, and never outlive this
 * JVM.
 *
 * <p>No two tests have the same server at once. Under parallel execution, tests that share one
 * instance take turns, and tests with an instance each get a server each.
 */
@PublicApi
public final class FlussLite implements BeforeEachCallback, AfterEachCallback {
    // JUnit reflects on these methods, so none may name a class of the Table API: see Sql.

    private static final Duration TURN_LIMIT = Duration.ofHours(1);
    private static final ExtensionContext.Namespace SESSIONS =
            ExtensionContext.Namespace.create(FlussLite.class);

    private final Settings settings;
    private final Semaphore turn = new Semaphore(1, /* fair= */ true);
    private volatile @Nullable Session session;

    /** Chooses what is started. */
    @PublicApi
    public static final class Builder {
        private final Map<String, String> options = new TreeMap<>();
        private final Map<String, String> flinkOptions = new TreeMap<>();
        private OptionalInt clusterNodes = OptionalInt.empty();
        private boolean secured;
        private Duration patience = Await.USUAL.limit();
        private Path logFolder = ServerLogs.defaultFolder();

        private Builder() {}

        /**
         * ZooKeeper and this many nodes in place of one server. Tables get up to three replicas.
         */
        public Builder cluster(int nodes) {
            if (nodes < 1) {
                throw FlussLiteException.invalid(
                        "A cluster cannot have %d nodes. Give 1 or more.", nodes);
            }
            clusterNodes = OptionalInt.of(nodes);
            return this;
        }

        /** With TLS and authentication. The extension connects as the admin. */
        public Builder secured() {
            secured = true;
            return this;
        }

        /** An option of the server, or of every node. */
        public Builder option(String key, String value) {
            options.put(key, value);
            return this;
        }

        /** An option of the Flink cluster, for what a job cannot set. */
        public Builder flinkOption(String key, String value) {
            flinkOptions.put(key, value);
            return this;
        }

        /**
         * How long a table's {@code await} methods, and each step of a drill, may take. 90 s by
         * default.
         */
        public Builder patience(Duration limit) {
            if (limit.toMillis() < 1) {
                throw FlussLiteException.invalid(
                        "A wait cannot be limited to %s. Give 1 ms or more.", limit);
            }
            patience = limit;
            return this;
        }

        /** Where a failed test's server log goes. By default {@code target/fluss-lite-logs}. */
        public Builder logFolder(Path folder) {
            logFolder = folder;
            return this;
        }

        /** Starts nothing. */
        public FlussLite build() {
            return new FlussLite(
                    new Settings(
                            new Servers.Plan(clusterNodes, secured, Map.copyOf(options)),
                            Map.copyOf(flinkOptions),
                            patience,
                            logFolder));
        }
    }

    private FlussLite(Settings settings) {
        this.settings = settings;
    }

    /** With one server. */
    public static FlussLite create() {
        return builder().build();
    }

    public static Builder builder() {
        return new Builder();
    }

    @Override
    public void beforeEach(ExtensionContext context) throws InterruptedException {
        ExtensionContext.Store store = context.getStore(SESSIONS);
        if (store.get(this) != null) {
            return;
        } // Two fields name this instance.
        awaitTurn();
        try {
            Session begun = new Session(settings, Pools.of(context));
            store.put(this, begun);
            session = begun;
        } catch (RuntimeException | Error e) {
            turn.release();
            throw e;
        }
    }

    @Override
    public void afterEach(ExtensionContext context) {
        Session ending = context.getStore(SESSIONS).remove(this, Session.class);
        if (ending == null) {
            return;
        }
        boolean interrupted = Thread.interrupted(); // A test that timed out is cleaned up too.
        try {
            String test =
                    context.getRequiredTestClass().getSimpleName()
                            + "."
                            + context.getRequiredTestMethod().getName();
            ending.end(test, context.getExecutionException());
        } finally {
            session = null;
            turn.release();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    // The server

    /** The value for {@code bootstrap.servers}. It stays the same through restarts. */
    public String bootstrapServers() {
        return deployment().bootstrapServers();
    }

    /** The options of a source, a sink or a client that has every right. */
    public Map<String, String> clientOptions() {
        return deployment().clientOptions();
    }

    /** Adds a user for this test, and returns the options of a client that logs in as them. */
    public Map<String, String> addUser(String name, Permission... rights) {
        return session().servers().addUser(client(), name, rights);
    }

    /** A client that is closed after the test. */
    public FlussLiteClient client() {
        return session().client();
    }

    /** The {@link ServerProcess} or the {@link LocalCluster}. */
    public Deployment deployment() {
        return session().servers().deployment();
    }

    /** The server, or each node, to pause, stop or kill on its own. */
    public List<ServerProcess> nodes() {
        return deployment().nodes();
    }

    /** Ends the server, or every node, with SIGKILL. */
    public void killServer() {
        nodes().forEach(ServerProcess::kill);
    }

    /**
     * Starts the server, or every node, with its data and ports. What still runs is killed first.
     */
    public void restartServer() {
        killServer();
        session().servers().revive();
    }

    // Tables and leases

    /**
     * Names a table, which need not exist yet. This may initialize a field.
     *
     * @param name {@code table} in the default database, or {@code database.table}
     */
    public TestTable table(String name) {
        return table(
                name.contains(".")
                        ? TablePath.parse(name)
                        : new TablePath(CatalogMessages.DEFAULT_DATABASE, name));
    }

    public TestTable table(TablePath path) {
        return new TestTable(this::session, path);
    }

    /** Creates a table, and its database if need be, without Flink's planner. */
    public TestTable createTable(String name, TableDefinition definition) {
        TestTable table = table(name);
        Admin admin = client().admin();
        String database = table.path().database();
        if (admin.databases().stream().noneMatch(existing -> existing.name().equals(database))) {
            admin.createDatabase(Database.named(database));
        }
        admin.createTable(table.path(), definition);
        return table;
    }

    /** Every lease, oldest first. They are all this test's. */
    public List<LeaseInfo> leases() {
        return client().admin().leases();
    }

    /** Ends a lease as its expiry would. The snapshots that it alone kept are retired on return. */
    public void expire(LeaseInfo lease) {
        Servers.dropLeases(client(), List.of(lease));
    }

    /**
     * Like {@link #expire}, for all leases. Fails if there is none, as the test would prove
     * nothing.
     */
    public void expireLeases() {
        List<LeaseInfo> all = leases();
        if (all.isEmpty()) {
            throw new AssertionError(
                    "There is no lease to expire. Wait for the job's with a table's awaitLeases.");
        }
        Servers.dropLeases(client(), all);
    }

    // Flink

    /** The Flink cluster, which starts at its first use. */
    public LocalFlink flink() {
        return session().flink();
    }

    /** An environment on that cluster. It takes checkpoints, and restarts, only when told to. */
    public StreamExecutionEnvironment env(int parallelism) {
        return env(parallelism, new Configuration());
    }

    /** Likewise, with more of Flink's options. */
    public StreamExecutionEnvironment env(int parallelism, Configuration options) {
        return flink().env(
                        new Configuration(options)
                                .set(CoreOptions.DEFAULT_PARALLELISM, parallelism));
    }

    /** An environment whose job starts from a savepoint or a retained checkpoint. */
    public StreamExecutionEnvironment restoringEnv(String savepoint, int parallelism) {
        return env(
                parallelism,
                new Configuration().set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint));
    }

    /** Flink SQL with the catalog in use. It needs the table bridge and the planner. */
    public Sql sql() {
        return sql(this::clientOptions);
    }

    /** Likewise with other client options for the catalog, such as those of {@link #addUser}. */
    public Sql sql(Map<String, String> clientOptions) {
        return sql(() -> clientOptions);
    }

    private Sql sql(Supplier<Map<String, String>> clientOptions) {
        return new Sql(this, clientOptions);
    }

    /** Submits the job that was built on an environment. */
    public RunningJob start(StreamExecutionEnvironment env) throws Exception {
        return flink().start(env);
    }

    /**
     * Holds the sources of the job that is started on an environment, after exactly so many rows.
     */
    public Hold holdAfter(long rows, StreamExecutionEnvironment env) {
        return flink().holdAfter(rows).attachTo(env);
    }

    /** Ends a stream in a new recording. */
    public <T> Recording<T> record(DataStream<T> stream) {
        return flink().<T>recording().record(stream);
    }

    /** A restore drill of a job, on this test's tables. It starts when it is {@code run}. */
    public RestoreDrill drill(DrillJob job) {
        return RestoreDrill.on(deployment(), flink(), job).patience(settings.patience());
    }

    Session session() {
        Session current = session;
        if (current == null) {
            throw new IllegalStateException(
                    "FlussLite serves only during a test and its @BeforeEach and @AfterEach methods, as each test starts empty. Call it there, on a field that has @RegisterExtension.");
        }
        return current;
    }

    private void awaitTurn() throws InterruptedException {
        Session other = session;
        // A thread that waits for dynamic tests may be handed another test, and would wait for
        // itself.
        if ((other != null && other.thread().equals(Thread.currentThread()))
                || !turn.tryAcquire(TURN_LIMIT.toSeconds(), TimeUnit.SECONDS)) {
            throw new IllegalStateException(
                    "Another test is still using this FlussLite. Make its field an instance field, so that each test has its own.");
        }
    }
}
