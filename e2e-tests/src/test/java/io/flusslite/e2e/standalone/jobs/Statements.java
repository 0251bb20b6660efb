package io.flusslite.e2e.standalone.jobs;

import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;

/**
 * Runs each argument as a statement. It prints a query's rows after "= ", and leaves running an
 * INSERT that follows {@code SET 'table.dml-sync' = 'false'}.
 */
public final class Statements {
    private Statements() {}

    public static void main(String[] statements) throws Exception {
        TableEnvironment sql =
                TableEnvironment.create(
                        EnvironmentSettings.newInstance()
                                .withConfiguration(
                                        GlobalConfiguration.loadConfiguration(
                                                System.getProperty("flink.conf")))
                                .build());
        sql.getConfig().set("table.dml-sync", "true");
        for (String statement : statements) {
            if (statement.startsWith("SET ")) {
                String[] quoted = statement.split("'");
                sql.getConfig().set(quoted[1], quoted[3]);
                continue;
            }
            TableResult result = sql.executeSql(statement);
            if (statement.startsWith("SELECT")) {
                result.collect().forEachRemaining(row -> System.out.println("= " + row));
            }
        }
        System.exit(0);
    }
}
