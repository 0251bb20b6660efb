package io.flusslite.e2e.table;

import io.flusslite.client.Admin;
import io.flusslite.client.LogScanner;
import io.flusslite.client.ScanResult;
import io.flusslite.client.TableWriter;
import io.flusslite.common.admin.LogBounds;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.TableInfo;
import io.flusslite.e2e.Testbed;
import io.flusslite.flink.sink.FlussLiteSerializationSchema;
import io.flusslite.flink.sink.FlussLiteSink;
import io.flusslite.flink.sink.FlussLiteSinkBuilder;
import io.flusslite.flink.source.FlussLiteDeserializationSchema;
import io.flusslite.flink.source.FlussLiteSource;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;

/** The test's tables. It writes and checks them with the client, so as to judge the connector. */
record Tables(Testbed bed) {

    /** Runs statements, each to its end. */
    static void run(TableEnvironment sql, String... statements) throws Exception {
        for (String statement : statements) {
            sql.executeSql(statement).await();
        }
    }

    /** The rows of a statement that ends, such as {@code +I[1, Ada]}. */
    static List<String> rows(TableEnvironment sql, String statement) throws Exception {
        return Testbed.rows(sql.executeSql(statement)).stream().map(Row::toString).toList();
    }

    /**
     * Declares a table again under another name, with more options. Hints would not do for lookup
     * joins: the planner merges two that differ in nothing else.
     */
    static String alias(TableEnvironment sql, String table, String alias, String options) {
        sql.executeSql(
                "CREATE TEMPORARY TABLE `%s` WITH ('table' = '%s', %s) LIKE %s"
                        .formatted(alias, table, options, table));
        return "`" + alias + "`";
    }

    FlussLiteSource<Row> source(String table) {
        return FlussLiteSource.<Row>builder()
                .setBootstrapServers(bed.bootstrapServers())
                .setDatabase(bed.database())
                .setTable(table)
                .setDeserializationSchema(FlussLiteDeserializationSchema.row())
                .build();
    }

    FlussLiteSinkBuilder<Row> sink(String table) {
        return FlussLiteSink.<Row>builder()
                .setBootstrapServers(bed.bootstrapServers())
                .setDatabase(bed.database())
                .setTable(table)
                .setSerializationSchema(FlussLiteSerializationSchema.row());
    }

    TableInfo info(String table) {
        return bed.client().admin().table(bed.path(table));
    }

    void append(String table, Object... values) {
        try (TableWriter writer = bed.client().newWriter(info(table))) {
            writer.append(values);
        }
    }

    List<LogBounds> bounds(String table) {
        TableInfo info = info(table);
        Admin admin = bed.client().admin();
        return admin.logBounds(
                admin.partitions(info).stream()
                        .flatMap(p -> info.buckets(p.id()).stream())
                        .toList());
    }

    /** The whole log, a bucket after the other. */
    List<String> log(String table) {
        TableInfo info = info(table);
        List<Column> columns = info.schema().columns();
        List<String> changes = new ArrayList<>();
        for (LogBounds bounds : bounds(table)) {
            try (LogScanner scanner = bed.client().newLogScanner(info, columns)) {
                scanner.seek(bounds.bucket(), 0);
                long end = changes.size() + bounds.endOffset();
                while (changes.size() < end) {
                    for (ScanResult result : scanner.poll(Testbed.PATIENCE)) {
                        ((ScanResult.Rows) result)
                                .asRows(columns)
                                .forEach(row -> changes.add(row.toString()));
                    }
                }
            }
        }
        return changes;
    }

    /** Waits until a snapshot holds all that was written. */
    void awaitSnapshots(String table) {
        for (LogBounds bounds : bounds(table)) {
            Testbed.eventually()
                    .until(
                            () ->
                                    bounds.endOffset() == 0
                                            || bed
                                                    .client()
                                                    .admin()
                                                    .snapshots(bounds.bucket())
                                                    .stream()
                                                    .anyMatch(
                                                            s ->
                                                                    s.logOffset()
                                                                            == bounds.endOffset()));
        }
    }
}
