package io.flusslite.e2e.security;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.flusslite.common.admin.Permission;
import io.flusslite.common.json.Json;
import io.flusslite.e2e.Testbed;
import io.flusslite.flink.sink.FlussLiteSerializationSchema;
import io.flusslite.flink.sink.FlussLiteSink;
import io.flusslite.flink.sink.FlussLiteSinkBuilder;
import io.flusslite.flink.source.FlussLiteDeserializationSchema;
import io.flusslite.flink.source.FlussLiteSource;
import io.flusslite.testkit.flink.Failures;
import io.flusslite.testkit.flink.RunningJob;
import io.flusslite.testkit.junit.FlussLite;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Collects all that Flink and the server show or keep, and looks for the password in it. */
class SecretsIT {
    @RegisterExtension final FlussLite lite = Testbed.sharedOptions().secured().build();

    /** By where each came from. */
    private final Map<String, String> outputs = new LinkedHashMap<>();

    @TempDir Path folder;
    private Map<String, String> user;
    private String password;

    @Test
    void thePasswordShowsNowhere() throws Exception {
        Shop.create(lite);
        lite.table(Shop.ORDERS).upsertAll(Shop.orders(0, 2));
        user = lite.addUser("owner", Permission.onDatabase(Permission.Right.ADMIN, "shop"));
        password = Files.readString(Path.of(user.get(Shop.PASSWORD_FILE)));
        TableEnvironment sql = lite.sql(user).streaming(1);

        showWhatSqlHas(sql);
        typeThePasswordIntoSql(sql);
        runADataStreamJobThatHasThePassword();
        outputs.put("the server's log", lite.nodes().get(0).log());
        collectFiles(lite.nodes().get(0).dataDir());
        collectFiles(Path.of("target", "logs", "flink.log"));

        assertThat(outputs.values())
                .as("a sign that the search can find something")
                .anyMatch(text -> text.contains(user.get(Shop.PASSWORD_FILE)));
        assertThat(outputs.keySet())
                .filteredOn(where -> outputs.get(where).contains(password))
                .isEmpty();
    }

    @Test
    void noOtherUserCanSendACatalogsPasswordElsewhere() throws Exception {
        Shop.create(lite);
        // The same server under another name, for which its certificate would be refused.
        String elsewhere = lite.bootstrapServers().replace("127.0.0.1", "localhost");
        lite.client()
                .admin()
                .alterOptions(
                        lite.table(Shop.ORDERS).info(),
                        Map.of("bootstrap.servers", elsewhere),
                        List.of());
        TableEnvironment sql = lite.sql().streaming(1);

        assertThat(sql.explainSql("SELECT * FROM shop.orders")).contains("orders");
        refuse(
                sql,
                "SELECT * FROM shop.orders /*+ OPTIONS('bootstrap.servers' = '%s') */"
                        .formatted(elsewhere),
                "password goes only to");
        refuse(
                sql,
                "SELECT * FROM shop.orders /*+ OPTIONS('client.security.protocol' = 'SASL') */",
                "cannot change");
    }

    private void showWhatSqlHas(TableEnvironment sql) throws Exception {
        sql.executeSql(Shop.declaring("declared", user));
        sql.executeSql("CREATE TABLE shop.alike LIKE shop.orders");
        String insert =
                "INSERT INTO shop.alike SELECT o.id, d.item FROM (SELECT id, PROCTIME() AS t FROM shop.orders) o JOIN declared FOR SYSTEM_TIME AS OF o.t AS d ON d.id = o.id";
        Path plan = folder.resolve("plan.json");
        for (String statement :
                List.of(
                        "SHOW CREATE CATALOG lite",
                        "DESCRIBE CATALOG EXTENDED lite",
                        "SHOW CREATE TABLE shop.alike",
                        "SHOW CREATE TABLE declared",
                        "EXPLAIN ESTIMATED_COST, CHANGELOG_MODE, JSON_EXECUTION_PLAN " + insert,
                        "COMPILE PLAN '%s' FOR %s".formatted(plan.toUri(), insert))) {
            outputs.put(statement, Shop.rows(sql, statement).toString());
        }
        collectFiles(plan);

        assertThat(lite.table("shop.alike").info().definition().options().keySet())
                .noneMatch(key -> key.startsWith("client."));

        // A plan logs in as the catalog that runs it, and not as the one that compiled it.
        TableEnvironment admin = lite.sql().streaming(1);
        admin.executeSql(Shop.declaring("declared", user));
        Files.writeString(plan, Files.readString(plan).replace("\"owner\"", "\"nobody\""));
        RunningJob job =
                lite.sql().job(admin.executeSql("EXECUTE PLAN '%s'".formatted(plan.toUri())));
        lite.table("shop.alike").awaitRows(Shop.orders(0, 2));
        collectAndStop(job);
    }

    private void typeThePasswordIntoSql(TableEnvironment sql) {
        String option = Shop.clause(Map.of(Shop.PASSWORD, password));
        String hint = "/*+ OPTIONS(%s) */".formatted(option);
        Map<String, String> inline = Shop.inline(user, password);
        sql.executeSql(Shop.declaring("typed", inline));

        refuse(
                sql,
                "CREATE CATALOG other WITH ('type' = 'fluss-lite', %s)"
                        .formatted(Shop.clause(inline)),
                Shop.PASSWORD_FILE);
        refuse(sql, "ALTER CATALOG lite SET (%s)".formatted(option), Shop.PASSWORD_FILE);
        refuse(sql, "EXPLAIN SELECT * FROM typed", Shop.PASSWORD_FILE);
        refuse(sql, "EXPLAIN SELECT * FROM declared " + hint, Shop.PASSWORD_FILE);
        refuse(sql, "EXPLAIN SELECT * FROM shop.orders " + hint, Shop.PASSWORD_FILE);
        refuse(
                sql,
                "EXPLAIN INSERT INTO shop.orders %s VALUES (1, 'one')".formatted(hint),
                Shop.PASSWORD_FILE);
        refuse(
                sql,
                "CREATE VIEW shop.hinted AS SELECT * FROM shop.orders " + hint,
                Shop.PASSWORD_FILE);
        refuse(
                sql,
                "CREATE TABLE shop.stored (id INT) WITH (%s)".formatted(option),
                Shop.PASSWORD_FILE);

        refuse(
                sql,
                "CREATE TABLE shop.stored (id INT) WITH (%s)"
                        .formatted(Shop.clause(lite.clientOptions())),
                "cannot be stored");
        refuse(sql, "ALTER TABLE shop.orders SET (%s)".formatted(option), "cannot be stored");
        refuse(
                sql,
                "CREATE CATALOG other WITH ('type' = 'fluss-lite', 'client.security.sasl.jaas.config' = 'password=\"%s\"')"
                        .formatted(password),
                "not supported");
    }

    private void runADataStreamJobThatHasThePassword() throws Exception {
        Map<String, String> inline = Shop.inline(user, password);
        FlussLiteSource<Row> source =
                FlussLiteSource.<Row>builder()
                        .setOptions(inline)
                        .setDatabase("shop")
                        .setTable("orders")
                        .setDeserializationSchema(FlussLiteDeserializationSchema.row())
                        .build();
        FlussLiteSinkBuilder<Row> builder =
                FlussLiteSink.<Row>builder()
                        .setOptions(inline)
                        .setDatabase("shop")
                        .setTable("copied")
                        .setOption("sink.delivery-guarantee", "exactly-once")
                        .setSerializationSchema(FlussLiteSerializationSchema.row());
        FlussLiteSink<Row> sink = builder.build();
        StreamExecutionEnvironment env = lite.env(1, Shop.restarting());
        env.fromSource(source, WatermarkStrategy.noWatermarks(), "orders").sinkTo(sink);
        outputs.put("the stream's plan", env.getExecutionPlan());
        outputs.put(
                "toString and lineage",
                List.of(source, sink, builder, source.getLineageVertex(), sink.getLineageVertex())
                        .toString());

        RunningJob job = lite.start(env);
        lite.table(Shop.COPY).awaitRows(Shop.orders(0, 2));
        collectAndStop(job);
        outputs.put(
                "a wrong password",
                trace(catchThrowable(builder.setOption(Shop.PASSWORD, password + "!")::build)));
        outputs.put(
                "a password for a name",
                trace(
                        catchThrowable(
                                builder.setOption("client.security.sasl.username", password)
                                        ::build)));
    }

    private void collectAndStop(RunningJob job) throws IOException {
        AccessExecutionGraph graph = job.awaitRunning().graph();
        outputs.put(
                "the operators of " + job.id(),
                new String(Json.write(graph.getPlan()), StandardCharsets.UTF_8));
        outputs.put(
                "the options of " + job.id(),
                graph.getArchivedExecutionConfig().getGlobalJobParameters().toString());
        outputs.put("the leases of " + job.id(), lite.leases().toString());
        collectFiles(Path.of(URI.create(job.stopWithSavepoint())));
    }

    private void refuse(TableEnvironment sql, String statement, String advice) {
        Throwable refusal = catchThrowable(() -> sql.executeSql(statement));
        assertThat(refusal).as(statement).isNotNull();
        assertThat(Failures.describe(refusal)).as(statement).contains(advice);
        outputs.put("the refusal of " + statement, trace(refusal));
    }

    private void collectFiles(Path path) throws IOException {
        assertThat(path).exists();
        File[] within = path.toFile().listFiles();
        if (within == null) {
            outputs.put(path.toString(), Files.readString(path, ISO_8859_1));
            return;
        }
        for (File file : within) {
            // Buckets have only rows, and their files come and go.
            if (!Set.of("buckets", "remote").contains(file.getName())) {
                collectFiles(file.toPath());
            }
        }
    }

    private static String trace(Throwable failure) {
        StringWriter text = new StringWriter();
        failure.printStackTrace(new PrintWriter(text));
        return text.toString();
    }
}
