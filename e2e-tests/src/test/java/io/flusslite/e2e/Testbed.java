package io.flusslite.e2e;

import static org.awaitility.Awaitility.await;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.admin.Database;
import io.flusslite.common.admin.LeaseInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.testkit.Await;
import io.flusslite.testkit.ServerProcess;
import io.flusslite.testkit.flink.LocalFlink;
import io.flusslite.testkit.flink.RunningJob;
import io.flusslite.testkit.junit.FlussLite;
import io.flusslite.testkit.junit.Sql;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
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
 * The kit's {@link FlussLite} with a busy server, source metrics, and a database of the test's own:
 *
 * <pre>{@code @RegisterExtension final Testbed bed = new Testbed();}</pre>
 *
 * <p>All tests share the server and the cluster, which start when first used. The server takes a
 * snapshot of a changed bucket twice a second and retains one.
 */
public final class Testbed implements BeforeEachCallback, AfterEachCallback {
    /** The limit of every wait. */
    public static final Duration PATIENCE = Await.USUAL.limit();

    public static final String CATALOG = Sql.CATALOG;

    private static final AtomicInteger DATABASES = new AtomicInteger();

    private final FlussLite lite;
    private String database;

    public Testbed() {
        this(Map.of());
    }

    /** With a cluster of its own, for options that a job cannot set. */
    public Testbed(Map<String, String> clusterOptions) {
        FlussLite.Builder builder = sharedOptions();
        clusterOptions.forEach(builder::flinkOption);
        lite = builder.build();
    }

    /** For a test that wants the kit's own extension, on the server and cluster that all share. */
    public static FlussLite.Builder sharedOptions() {
        return FlussLite.builder()
                .option("kv.snapshot.interval", "500ms")
                .flinkOption(
                        "metrics.reporter.sources.factory.class", SourceMetrics.class.getName());
    }

    /** Awaitility, with the usual limit. */
    public static ConditionFactory eventually() {
        return await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50));
    }

    /** The options that keep a Flink cluster to this machine. */
    public static Configuration onLoopback() {
        return LocalFlink.onLoopback();
    }

    @Override
    public void beforeEach(ExtensionContext context) throws Exception {
        lite.beforeEach(context);
        database = "db" + DATABASES.incrementAndGet();
        client().admin().createDatabase(Database.named(database));
    }

    @Override
    public void afterEach(ExtensionContext context) {
        lite.afterEach(context);
        SourceMetrics.forgetAll();
    }

    public FlussLite lite() {
        return lite;
    }

    public ServerProcess server() {
        return lite.nodes().get(0);
    }

    public String bootstrapServers() {
        return lite.bootstrapServers();
    }

    public FlussLiteClient client() {
        return lite.client();
    }

    public String database() {
        return database;
    }

    /** A table's path in this test's database. */
    public TablePath path(String table) {
        return new TablePath(database, table);
    }

    /** The server's leases, which are all this test's. */
    public List<LeaseInfo> leases() {
        return lite.leases();
    }

    public MiniCluster cluster() {
        return lite.flink().cluster();
    }

    public StreamExecutionEnvironment env(int parallelism) {
        return lite.env(parallelism);
    }

    public StreamExecutionEnvironment restoringEnv(String savepoint, int parallelism) {
        return lite.restoringEnv(savepoint, parallelism);
    }

    public StreamExecutionEnvironment env(int parallelism, Configuration options) {
        return lite.env(parallelism, options);
    }

    /** SQL on an environment, with the catalog and this test's database in use. */
    public StreamTableEnvironment sql(StreamExecutionEnvironment env) {
        return inOwnDatabase(lite.sql().on(env));
    }

    public StreamTableEnvironment streamingSql(int parallelism) {
        return inOwnDatabase(lite.sql().streaming(parallelism));
    }

    public StreamTableEnvironment batchSql(int parallelism) {
        return inOwnDatabase(lite.sql().batch(parallelism));
    }

    /** All rows of a result that ends. */
    public static List<Row> rows(TableResult result) throws Exception {
        try (CloseableIterator<Row> rows = result.collect()) {
            return CollectionUtil.iteratorToList(rows);
        }
    }

    public RunningJob start(StreamExecutionEnvironment env) throws Exception {
        return lite.start(env);
    }

    public RunningJob job(TableResult result) {
        return lite.sql().job(result);
    }

    /** A metric of a job's sources, summed over their readers and enumerators. */
    public long sourceMetric(RunningJob job, String name) {
        return SourceMetrics.sum(job.id(), name);
    }

    private StreamTableEnvironment inOwnDatabase(StreamTableEnvironment sql) {
        sql.useDatabase(database);
        return sql;
    }
}
