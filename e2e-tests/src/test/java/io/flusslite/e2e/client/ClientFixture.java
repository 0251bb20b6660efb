package io.flusslite.e2e.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.flusslite.client.Admin;
import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.LogScanner;
import io.flusslite.client.ScanResult;
import io.flusslite.client.TableRow;
import io.flusslite.client.TableWriter;
import io.flusslite.common.admin.LogBounds;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.type.DataType;
import io.flusslite.e2e.Testbed;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Tables of (id BIGINT, name STRING, region STRING), and ways to read them. */
abstract class ClientFixture {
    @RegisterExtension final Testbed bed = new Testbed();

    Admin admin() {
        return bed.client().admin();
    }

    /** A client of its own, with options given as keys and values in turn. */
    static FlussLiteClient connect(String bootstrapServers, String... options) {
        Map<String, String> all = new HashMap<>();
        all.put("bootstrap.servers", bootstrapServers);
        all.put("client.connect-timeout", "60s");
        for (int i = 0; i < options.length; i += 2) {
            all.put(options[i], options[i + 1]);
        }
        return FlussLiteClient.connect(all);
    }

    TableInfo logTable(int buckets) {
        return create("log", List.of(), Map.of("bucket.num", "" + buckets, "bucket.key", "id"));
    }

    TableInfo keyedTable(int buckets) {
        return create("keyed", List.of(), Map.of("bucket.num", "" + buckets), "id");
    }

    TableInfo partitionedTable() {
        return create("parts", List.of("region"), Map.of("bucket.num", "2"), "region", "id");
    }

    TableInfo create(
            String name, List<String> partitionKey, Map<String, String> options, String... key) {
        Schema schema =
                Schema.builder()
                        .column("id", DataType.BIGINT)
                        .column("name", DataType.STRING)
                        .column("region", DataType.STRING)
                        .primaryKey(key)
                        .build();
        return admin().createTable(
                        bed.path(name),
                        new TableDefinition(
                                schema, partitionKey, options, Optional.empty(), Map.of()));
    }

    static BucketId bucket(TableInfo table, int index) {
        return table.buckets(Partition.WHOLE_TABLE.id()).get(index);
    }

    static List<Column> columns(TableInfo table, String... names) {
        return names.length == 0 ? table.schema().columns() : table.schema().select(List.of(names));
    }

    /** Writes one batch for each bucket, or nearly: the first row may go ahead on its own. */
    void insert(TableInfo table, long fromId, long toId) {
        try (TableWriter writer = bed.client().newWriter(table)) {
            LongStream.range(fromId, toId).forEach(id -> writer.append(id, "n" + id, "r"));
        }
    }

    /** Each bucket's whole log, as it is now. */
    List<List<TableRow>> logs(TableInfo table, String... columns) {
        List<BucketId> buckets =
                admin().partitions(table).stream()
                        .flatMap(partition -> table.buckets(partition.id()).stream())
                        .toList();
        List<List<TableRow>> logs = new ArrayList<>();
        for (LogBounds bounds : admin().logBounds(buckets)) {
            try (LogScanner scanner = bed.client().newLogScanner(table, columns(table, columns))) {
                scanner.seek(bounds.bucket(), 0);
                logs.add(read(scanner, columns(table, columns), bounds.endOffset()));
            }
        }
        return logs;
    }

    /** All logs end to end, each row as in {@code +I[1, a]}. */
    List<String> log(TableInfo table, String... columns) {
        return texts(logs(table, columns).stream().flatMap(List::stream).toList());
    }

    /** Polls until there are at least {@code count} rows, and throws a bucket's failure. */
    static List<TableRow> read(LogScanner scanner, List<Column> columns, long count) {
        List<TableRow> rows = new ArrayList<>();
        while (rows.size() < count) {
            List<ScanResult> results = scanner.poll(Testbed.PATIENCE);
            assertThat(results).as("a poll after %d of %d rows", rows.size(), count).isNotEmpty();
            for (ScanResult result : results) {
                if (result instanceof ScanResult.Failed failed) {
                    throw failed.failure();
                }
                rows.addAll(((ScanResult.Rows) result).asRows(columns));
            }
        }
        return rows;
    }

    static List<String> texts(List<TableRow> rows) {
        return rows.stream().map(TableRow::toString).toList();
    }

    /** The first column's values. */
    static List<Long> ids(List<TableRow> rows) {
        return rows.stream().map(row -> (Long) row.values().get(0)).toList();
    }

    static List<Long> range(long from, long to) {
        return LongStream.range(from, to).boxed().toList();
    }

    /** A thread for each task, since the common pool may have only one. */
    static <T> CompletableFuture<T> inBackground(Supplier<T> task) {
        return CompletableFuture.supplyAsync(task, work -> new Thread(work, "test").start());
    }

    static void assertFails(ThrowingCallable action, ErrorCode code, String... words) {
        Throwable thrown = catchThrowable(action);
        assertThat(thrown).as("a failure with %s", code).isNotNull();
        assertThat(FlussLiteException.from(thrown))
                .hasMessageContainingAll(words)
                .returns(code, FlussLiteException::code);
    }
}
