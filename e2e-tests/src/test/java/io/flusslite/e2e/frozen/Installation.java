package io.flusslite.e2e.frozen;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.TableWriter;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.e2e.Testbed;
import io.flusslite.flink.sink.FlussLiteSerializationSchema;
import io.flusslite.flink.sink.FlussLiteSink;
import io.flusslite.flink.source.FlussLiteDeserializationSchema;
import io.flusslite.flink.source.FlussLiteSource;
import io.flusslite.flink.source.FlussLiteSourceBuilder;
import io.flusslite.flink.source.OffsetsInitializer;
import io.flusslite.testkit.ServerProcess;
import io.flusslite.testkit.flink.LocalFlink;
import io.flusslite.testkit.flink.RunningJob;
import io.flusslite.testkit.rows.TableReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.PlanReference;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;

/** A server on a fixture's data folder, and a Flink: what both making and opening one need. */
final class Installation implements AutoCloseable {
    static final int KEYS = 60;
    static final String USER = "reader";
    static final String PASSWORD = "a frozen password";

    final ServerProcess server;
    final FlussLiteClient client;
    final LocalFlink flink;
    final TableEnvironment sql;

    Installation(Path fixture) {
        server = server(fixture).option("security.allow-anonymous", "true").start();
        client = FlussLiteClient.connect(server.bootstrapServers());
        flink = LocalFlink.start();
        sql = session(Map.of("execution.runtime-mode", "batch"));
    }

    TableEnvironment session(Map<String, String> more) {
        Map<String, String> options = new HashMap<>(flink.jobOptions());
        options.putAll(Map.of("parallelism.default", "1", "table.local-time-zone", "UTC"));
        options.putAll(more);
        TableEnvironment session = TableEnvironment.create(Configuration.fromMap(options));
        session.executeSql(
                "CREATE CATALOG lite WITH ('type' = 'fluss-lite', 'bootstrap.servers' = '%s')"
                        .formatted(server.bootstrapServers()));
        session.useCatalog("lite");
        return session;
    }

    /** Starts a compiled plan. */
    RunningJob execute(Path plan, Map<String, String> options) {
        return flink.job(
                session(options)
                        .executePlan(PlanReference.fromFile(plan))
                        .getJobClient()
                        .orElseThrow()
                        .getJobID());
    }

    /** The same folder, with authentication on. */
    static ServerProcess secured(Path fixture, Path scratch) throws IOException {
        Path password = Files.writeString(scratch.resolve("password"), "the admin's password");
        return server(fixture).option("security.admin.password-file", password.toString()).start();
    }

    TableInfo table(String name) {
        return client.admin().table(new TablePath("fluss", name));
    }

    /** The result as sorted text. */
    List<String> answer(String query) throws Exception {
        return Testbed.rows(sql.executeSql(query)).stream().map(Row::toString).sorted().toList();
    }

    /** Gives every key of a moment's input this version, and returns the labels by key. */
    Map<String, String> rewrite(Moment moment, int version) {
        try (TableWriter writer = client.newWriter(table(moment.input()))) {
            for (int id = 0; id < KEYS; id++) {
                writer.upsert("a/" + id + "#" + version, id);
            }
        }
        return labels(version);
    }

    static Map<String, String> labels(int version) {
        Map<String, String> labels = new TreeMap<>();
        for (int id = 0; id < KEYS; id++) {
            labels.put("a/" + id, "a/" + id + "#" + version);
        }
        return labels;
    }

    /** The changes that a moment's job has committed, in order. */
    List<String> output(Moment moment) {
        return new TableReader(client, table(moment.output()))
                .changelog().values().stream()
                        .flatMap(List::stream)
                        .map(row -> (String) row.values().get(0))
                        .toList();
    }

    /** A job that writes each change of its input to a log table, exactly once. */
    StreamExecutionEnvironment job(Moment moment, Map<String, String> options) {
        FlussLiteSourceBuilder<Row> source =
                FlussLiteSource.<Row>builder()
                        .setBootstrapServers(server.bootstrapServers())
                        .setTable(moment.input())
                        .setLeaseId(moment.input())
                        .setLeaseDuration(Duration.ofDays(3_650))
                        .setDeserializationSchema(FlussLiteDeserializationSchema.row());
        if (moment.isBounded()) {
            source.setBounded(OffsetsInitializer.latest());
        }
        StreamExecutionEnvironment env =
                flink.env(Configuration.fromMap(options)).setParallelism(1);
        env.fromSource(source.build(), WatermarkStrategy.noWatermarks(), "source")
                .uid("source")
                .map(
                        row -> Row.of(row.getKind().shortString() + " " + row.getField(0)),
                        Types.ROW(Types.STRING))
                .sinkTo(
                        FlussLiteSink.<Row>builder()
                                .setBootstrapServers(server.bootstrapServers())
                                .setTable(moment.output())
                                .setOption("sink.delivery-guarantee", "exactly-once")
                                .setSerializationSchema(FlussLiteSerializationSchema.row())
                                .build())
                .uid("sink");
        return env;
    }

    @Override
    public void close() {
        try (server;
                client) {
            flink.close();
        }
    }

    private static ServerProcess.Builder server(Path fixture) {
        return ServerProcess.builder()
                .dataDir(fixture.resolve("data"))
                .option("kv.snapshot.num-retained", "1")
                .option("kv.snapshot.lease.expiration-check-interval", "100ms")
                .option("log.retention.check-interval", "100ms");
    }
}
