package io.flusslite.testkit.junit;

import io.flusslite.common.api.PublicApi;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.testkit.flink.RunningJob;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.catalog.CatalogDescriptor;

/**
 * Flink SQL on a test's server. It is a class of its own so that {@link FlussLite} loads without
 * the Table API.
 */
@PublicApi
public final class Sql {
    /** The name of the catalog, which is in use with its default database. */
    public static final String CATALOG = "lite";

    private static final String BRIDGE =
            "org.apache.flink.table.api.bridge.java.StreamTableEnvironment";

    private final FlussLite lite;
    private final Supplier<Map<String, String>> clientOptions;

    Sql(FlussLite lite, Supplier<Map<String, String>> clientOptions) {
        this.lite = lite;
        this.clientOptions = clientOptions;
        try {
            Class.forName(BRIDGE, /* initialize= */ false, Sql.class.getClassLoader());
        } catch (ClassNotFoundException e) {
            throw new IllegalStateException(
                    "SQL needs flink-table-api-java-bridge, flink-table-planner-loader and flink-table-runtime on the test's classpath. Add them, or create tables with createTable.",
                    e);
        }
    }

    /** Runs statements in order, each to its end: DDL, or an INSERT of bounded input. */
    public void execute(String... statements) {
        StreamTableEnvironment sql = streaming(1);
        for (String statement : statements) {
            sql.executeSql(statement)
                    .getJobClient()
                    .ifPresent(job -> lite.flink().job(job.getJobID()).awaitFinished());
        }
    }

    public StreamTableEnvironment streaming(int parallelism) {
        return on(lite.env(parallelism));
    }

    public StreamTableEnvironment batch(int parallelism) {
        return on(
                lite.env(
                        parallelism,
                        new Configuration()
                                .set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.BATCH)));
    }

    /** SQL on an environment, such as one that restores a savepoint. */
    public StreamTableEnvironment on(StreamExecutionEnvironment env) {
        EnvironmentSettings.Builder settings = EnvironmentSettings.newInstance();
        if (env.getConfiguration().get(ExecutionOptions.RUNTIME_MODE)
                == RuntimeExecutionMode.BATCH) {
            settings.inBatchMode();
        }
        StreamTableEnvironment sql = StreamTableEnvironment.create(env, settings.build());
        Configuration catalog = Configuration.fromMap(clientOptions.get());
        catalog.setString("type", "fluss-lite");
        sql.createCatalog(CATALOG, CatalogDescriptor.of(CATALOG, catalog));
        sql.useCatalog(CATALOG);
        return sql;
    }

    /** The job that a statement has started. */
    public RunningJob job(TableResult result) {
        return lite.flink()
                .job(
                        result.getJobClient()
                                .orElseThrow(
                                        () ->
                                                FlussLiteException.invalid(
                                                        "That statement started no job. Give the result of an INSERT or a SELECT."))
                                .getJobID());
    }
}
