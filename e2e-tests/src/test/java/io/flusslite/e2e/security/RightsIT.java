package io.flusslite.e2e.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.e2e.Testbed;
import io.flusslite.flink.sink.FlussLiteSerializationSchema;
import io.flusslite.flink.sink.FlussLiteSink;
import io.flusslite.testkit.SelfSigned;
import io.flusslite.testkit.ServerProcess;
import io.flusslite.testkit.flink.Failures;
import io.flusslite.testkit.flink.RunningJob;
import io.flusslite.testkit.junit.FlussLite;
import io.flusslite.testkit.junit.Lease;
import io.flusslite.testkit.junit.TestTable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** What Flink's users meet who have few rights, or cannot connect. */
class RightsIT {
    @RegisterExtension final FlussLite lite = Testbed.sharedOptions().secured().build();

    private final TestTable orders = lite.table(Shop.ORDERS);
    private final TestTable copy = lite.table(Shop.COPY);

    @BeforeEach
    void fill() {
        Shop.create(lite);
        orders.upsertAll(Shop.orders(0, 2));
    }

    @Test
    void aReaderNeedsNoRightOnTheDefaultDatabase() throws Exception {
        // Flink tries this table first for any name that begins with "shop.".
        lite.sql().execute("CREATE TABLE shop (secret INT)");
        Map<String, String> reader = lite.addUser("reader", Shop.read(Shop.ORDERS));
        TableEnvironment sql = lite.sql(reader).batch(1);
        sql.executeSql(Shop.declaring("declared", reader));

        assertThat(Shop.rows(sql, "SHOW TABLES")).containsExactly("+I[declared]");
        assertThat(Shop.rows(sql, "SHOW TABLES FROM shop")).containsExactly("+I[orders]");
        assertThat(
                        Shop.rows(
                                sql,
                                """
                                SELECT o.id, l.item, d.item, f.item
                                FROM (SELECT id, PROCTIME() AS t FROM shop.orders) o
                                JOIN shop.orders FOR SYSTEM_TIME AS OF o.t AS l ON l.id = o.id
                                JOIN declared /*+ OPTIONS('lookup.async' = 'false') */ FOR SYSTEM_TIME AS OF o.t AS d ON d.id = 1 - o.id
                                JOIN shop.orders /*+ OPTIONS('lookup.cache' = 'FULL', 'lookup.full-cache.periodic-reload.interval' = '1h') */
                                  FOR SYSTEM_TIME AS OF o.t AS f ON f.id = o.id * 0
                                """))
                .containsExactlyInAnyOrder(
                        "+I[0, item 0, item 1, item 0]", "+I[1, item 1, item 0, item 0]");

        assertRefused(
                () -> sql.executeSql("SELECT * FROM shop.copied"),
                "reader lacks the right to read on table shop.copied");
        assertRefused(
                () -> sql.executeSql("DROP TABLE shop.orders"),
                "reader lacks the right to admin on table shop.orders");
        assertRefused(
                () -> sql.executeSql("DELETE FROM shop.orders WHERE id = 1"),
                "reader lacks the right to write on table shop.orders");
        assertRefused(
                () -> sql.executeSql("CALL sys.snapshot('shop.orders')"),
                "reader lacks the right to admin on table shop.orders");
        assertEndsForGood(
                start(reader, "INSERT INTO shop.orders VALUES (9, 'nine')"),
                "reader lacks the right to write on table shop.orders");
        orders.assertRows(Shop.orders(0, 2));
    }

    @Test
    void aWriterCreatesPartitionsAndCannotRead() {
        lite.sql()
                .execute(
                        "CREATE TABLE shop.visits (id INT, y STRING) PARTITIONED BY (y) WITH ('table.auto-partition.enabled' = 'true', 'table.auto-partition.time-unit' = 'YEAR')");
        Map<String, String> writer =
                lite.addUser("writer", Shop.write("shop.visits"), Shop.write(Shop.COPY));

        start(
                        writer,
                        """
                EXECUTE STATEMENT SET BEGIN
                INSERT INTO shop.visits VALUES (1, '2998');
                INSERT INTO shop.visits /*+ OPTIONS('sink.delivery-guarantee' = 'exactly-once') */ VALUES (2, '2999');
                END
                """)
                .awaitFinished();

        lite.table("shop.visits").assertRows(Row.of(1, "2998"), Row.of(2, "2999"));
        assertEndsForGood(
                start(writer, "INSERT INTO shop.copied SELECT * FROM shop.visits"),
                "writer lacks the right to read on table shop.visits");
    }

    @Test
    void anotherUserRestoresASavepointAndIsStoppedByARevokedRight() throws Exception {
        Map<String, String> ada = Shop.addCopier(lite, "ada");
        Map<String, String> bob = Shop.addCopier(lite, "bob");
        RunningJob first = start(ada, Shop.copying("exactly-once"));
        copy.awaitChangelog(Shop.orders(0, 2));
        String savepoint = first.stopWithSavepoint();
        orders.upsertAll(Shop.orders(2, 4)).awaitLeases(Lease.closed());

        StreamTableEnvironment sql =
                lite.sql(bob)
                        .on(
                                lite.env(
                                        1,
                                        Shop.restarting()
                                                .set(
                                                        StateRecoveryOptions.SAVEPOINT_PATH,
                                                        savepoint)));
        assertThat(Shop.rows(sql, "CALL sys.pin_savepoint('%s', '1h')".formatted(savepoint)))
                .hasSize(1);
        assertThat(Shop.rows(sql, "CALL sys.list_leases()")).hasSize(2);
        RunningJob second = lite.sql().job(sql.executeSql(Shop.copying("exactly-once")));
        copy.awaitChangelog(Shop.orders(0, 4));
        second.checkpoint();
        orders.upsertAll(Shop.orders(4, 6));
        copy.awaitChangelog(Shop.orders(0, 6));
        orders.assertLeases(Lease.closed(), Lease.pin(), Lease.open());

        lite.client().users().revoke("bob", Shop.write(Shop.COPY));
        orders.upsertAll(Shop.orders(6, 7));
        assertEndsForGood(second, "bob lacks the right to write on table shop.copied");

        RunningJob third = start(ada, Shop.copying("at-least-once"));
        third.awaitThat(() -> assertThat(copy.rows()).hasSize(6 + 7));
        lite.client().users().revoke("ada", Shop.read(Shop.ORDERS));
        assertEndsForGood(third, "ada lacks the right to read on table shop.orders");
    }

    /** Were any of these tried again, the timeouts would outlast the test. */
    @Test
    @Timeout(120)
    void aWrongPasswordOrCertificateFailsAtOnceAndSaysWhich(@TempDir Path folder) throws Exception {
        Map<String, String> patient =
                Shop.with(
                        Shop.with(lite.clientOptions(), "client.connect-timeout", "1h"),
                        "client.retry-timeout",
                        "1h");
        Path wrong = Files.writeString(folder.resolve("wrong"), "not the password");
        SelfSigned expired = SelfSigned.expired(folder);

        assertCannotConnect(
                Shop.with(patient, Shop.PASSWORD_FILE, wrong.toString()),
                "wrong user name or password");
        assertCannotConnect(
                Shop.with(
                        patient,
                        "bootstrap.servers",
                        lite.bootstrapServers().replace("127.0.0.1", "localhost")),
                "not for the host name 'localhost'");
        ServerProcess.Builder builder = ServerProcess.builder();
        expired.serverOptions().forEach(builder::option);
        try (ServerProcess stale = builder.start()) {
            assertCannotConnect(
                    Shop.with(stale.clientOptions(), "client.connect-timeout", "1h"),
                    "certificate that has expired");
        }
    }

    private void assertCannotConnect(Map<String, String> options, String reason) {
        TableEnvironment sql = lite.sql().batch(1);
        sql.executeSql(Shop.declaring("declared", options));

        assertRefused(
                () ->
                        sql.executeSql(
                                "CREATE CATALOG other WITH ('type' = 'fluss-lite', %s)"
                                        .formatted(Shop.clause(options))),
                reason);
        assertRefused(() -> sql.executeSql("SELECT * FROM declared"), reason);
        assertRefused(
                () ->
                        FlussLiteSink.<Row>builder()
                                .setOptions(options)
                                .setDatabase("shop")
                                .setTable("orders")
                                .setSerializationSchema(FlussLiteSerializationSchema.row())
                                .build(),
                reason);
    }

    private RunningJob start(Map<String, String> user, String insert) {
        return lite.sql().job(lite.sql(user).on(lite.env(1, Shop.restarting())).executeSql(insert));
    }

    private static void assertEndsForGood(RunningJob job, String reason) {
        assertThat(Failures.describe(job.awaitFailure())).contains(reason);
    }

    private static void assertRefused(
            org.assertj.core.api.ThrowableAssert.ThrowingCallable action, String reason) {
        assertThatThrownBy(action)
                .satisfies(e -> assertThat(Failures.describe(e)).contains(reason));
    }
}
