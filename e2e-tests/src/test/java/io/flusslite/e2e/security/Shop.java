package io.flusslite.e2e.security;

import static io.flusslite.common.admin.Permission.Right.READ;
import static io.flusslite.common.admin.Permission.Right.WRITE;
import static java.util.stream.Collectors.joining;

import io.flusslite.common.admin.Permission;
import io.flusslite.common.table.TablePath;
import io.flusslite.e2e.Testbed;
import io.flusslite.testkit.junit.FlussLite;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;

/** The tables of these tests, and ways to say rights and options. */
final class Shop {
    static final String ORDERS = "shop.orders";
    static final String COPY = "shop.copied";
    static final String PASSWORD = "client.security.sasl.password";
    static final String PASSWORD_FILE = "client.security.sasl.password-file";

    private Shop() {}

    /** Orders by key, and a log to copy them to, in which a repeated row would show. */
    static void create(FlussLite lite) {
        lite.sql()
                .execute(
                        "CREATE DATABASE shop",
                        "CREATE TABLE shop.orders (id INT PRIMARY KEY NOT ENFORCED, item STRING) DISTRIBUTED INTO 3 BUCKETS",
                        "CREATE TABLE shop.copied (id INT, item STRING) DISTRIBUTED BY (id) INTO 3 BUCKETS WITH ('sink.ignore-delete' = 'true')");
    }

    static List<Row> orders(int from, int to) {
        return IntStream.range(from, to).mapToObj(id -> Row.of(id, "item " + id)).toList();
    }

    static String copying(String guarantee) {
        return "INSERT INTO shop.copied /*+ OPTIONS('sink.delivery-guarantee' = '%s') */ SELECT * FROM shop.orders"
                .formatted(guarantee);
    }

    /** A user with no right but those that {@link #copying} needs. */
    static Map<String, String> addCopier(FlussLite lite, String name) {
        return lite.addUser(name, read(ORDERS), write(COPY));
    }

    static Permission read(String table) {
        return Permission.onTable(READ, TablePath.parse(table));
    }

    static Permission write(String table) {
        return Permission.onTable(WRITE, TablePath.parse(table));
    }

    static Map<String, String> with(Map<String, String> options, String key, String value) {
        Map<String, String> changed = new TreeMap<>(options);
        changed.put(key, value);
        return changed;
    }

    /** With the password in place of its file. */
    static Map<String, String> inline(Map<String, String> options, String password) {
        Map<String, String> changed = with(options, PASSWORD, password);
        changed.remove(PASSWORD_FILE);
        return changed;
    }

    /** As in a WITH clause or a hint. */
    static String clause(Map<String, String> options) {
        return options.entrySet().stream()
                .map(option -> "'%s' = '%s'".formatted(option.getKey(), option.getValue()))
                .collect(joining(", "));
    }

    /** Declares the orders without the catalog. */
    static String declaring(String name, Map<String, String> options) {
        return "CREATE TEMPORARY TABLE %s (id INT PRIMARY KEY NOT ENFORCED, item STRING) WITH ('connector' = 'fluss-lite', 'database' = 'shop', 'table' = 'orders', %s)"
                .formatted(name, clause(options));
    }

    static List<String> rows(TableEnvironment sql, String statement) throws Exception {
        return Testbed.rows(sql.executeSql(statement)).stream().map(Row::toString).toList();
    }

    /** The job restarts without end, unless its failure forbids that. */
    static Configuration restarting() {
        return Configuration.fromMap(
                Map.of(
                        "execution.checkpointing.interval", "200ms",
                        "restart-strategy.type", "fixed-delay",
                        "restart-strategy.fixed-delay.attempts", "" + Integer.MAX_VALUE,
                        "restart-strategy.fixed-delay.delay", "100ms"));
    }
}
