package io.flusslite.e2e.resources;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.LogScanner;
import io.flusslite.client.Lookuper;
import io.flusslite.client.ScanResult;
import io.flusslite.client.TableWriter;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.e2e.Testbed;
import io.flusslite.testkit.Await;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/** An ordinary client that writes, looks up and scans until it is closed. */
final class Bystander implements AutoCloseable {
    private final AtomicLong rounds = new AtomicLong();
    private final CompletableFuture<?> work;
    private volatile boolean closed;

    /** The table has one bucket, and the columns (id BIGINT, the key; text STRING). */
    Bystander(FlussLiteClient client, TableInfo table) {
        work =
                CompletableFuture.runAsync(
                        () -> run(client, table), task -> new Thread(task, "bystander").start());
    }

    /** Waits for a round that begins after now. */
    void assertIsServed() {
        long before = rounds.get();
        Await.USUAL.until(
                "the bystander's next round", () -> work.isDone() || rounds.get() > before + 1);
        work.getNow(null);
    }

    @Override
    public void close() {
        closed = true;
        Await.USUAL.result("the bystander's end", work);
    }

    private void run(FlussLiteClient client, TableInfo table) {
        List<Column> columns = table.schema().columns();
        try (TableWriter writer = client.newWriter(table);
                Lookuper lookuper = client.newLookuper(table, columns);
                LogScanner scanner = client.newLogScanner(table, columns)) {
            scanner.seek(table.buckets(Partition.WHOLE_TABLE.id()).get(0), 0);
            for (long id = 0; !closed; id = rounds.incrementAndGet()) {
                List<Object> row = List.of(id, "row " + id);
                writer.upsert(row.toArray());
                writer.flush();
                assertThat(lookuper.lookup(id).join().orElseThrow().values()).isEqualTo(row);
                ScanResult.Rows read = (ScanResult.Rows) scanner.poll(Testbed.PATIENCE).get(0);
                assertThat(read.asRows(columns).get(0).values()).isEqualTo(row);
            }
        }
    }
}
