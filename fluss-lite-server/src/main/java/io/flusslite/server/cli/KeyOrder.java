package io.flusslite.server.cli;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.RowReader;
import io.flusslite.client.TableRow;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.KeyEncoder;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.PartitionValues;
import io.flusslite.common.table.TableInfo;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The live rows of a primary-key table in key order, merged from its buckets. Partitions whose
 * values lead the key are read one after another. The buckets that have to be read side by side
 * share one budget for their pages, so memory does not grow with their number.
 */
final class KeyOrder implements AutoCloseable {
    /** A bucket holds two pages: one decoded, and the next as it was sent. */
    private static final int ALL_PAGES_BYTES = 32 << 20;

    private static final int MAX_PAGE_BYTES = 1 << 20;

    /** The server may have to open a store for each. */
    private static final int FIRST_PAGES_AT_ONCE = 32;

    /** Closing waits for the server, which may be gone. Views that are left open expire. */
    private static final Duration CLOSE_LIMIT = Duration.ofSeconds(2);

    private static final Duration POLL = Duration.ofSeconds(1);

    private final FlussLiteClient client;
    private final TableInfo table;
    private final KeyEncoder keys;
    private final Iterator<List<BucketId>> stretches;
    private final List<RowReader> readers = new ArrayList<>();
    private final PriorityQueue<Head> heads =
            new PriorityQueue<>((a, b) -> Arrays.compareUnsigned(a.key, b.key));

    /** A bucket's least row that has not been returned. */
    private final class Head {
        private final RowReader reader;
        private RowBatch page = new RowBatch(List.of());
        private boolean lastPage;
        private int row;
        private byte[] key = new byte[0];

        Head(RowReader reader) {
            this.reader = reader;
        }

        /** Moves to the next row, and joins the queue if there is one. */
        void advance() {
            row++;
            while (row >= page.size()) {
                if (lastPage) {
                    return;
                }
                reader.poll(POLL).ifPresent(this::turnTo);
            }
            key = keys.encode(page, row);
            heads.add(this);
        }

        private void turnTo(RowReader.Page next) {
            page = next.rows();
            lastPage = next.last();
            row = 0;
        }
    }

    KeyOrder(FlussLiteClient client, TableInfo table) {
        this.client = client;
        this.table = table;
        keys = new KeyEncoder(table.schema().columns(), table.schema().primaryKey());
        stretches = stretches(table, client.admin().partitions(table)).iterator();
    }

    /** Null after the last row. */
    @Nullable TableRow next() {
        while (heads.isEmpty()) {
            if (!stretches.hasNext()) {
                return null;
            }
            open(stretches.next());
        }
        Head least = heads.remove();
        TableRow row = new TableRow(table.schema().columns(), least.page, least.row);
        least.advance();
        return row;
    }

    @Override
    public void close() {
        long startNanos = System.nanoTime();
        for (RowReader reader : readers) {
            if (System.nanoTime() - startNanos < CLOSE_LIMIT.toNanos()) {
                reader.close();
            }
        }
        readers.clear();
    }

    private void open(List<BucketId> buckets) {
        close();
        int pageBytes = Math.min(MAX_PAGE_BYTES, ALL_PAGES_BYTES / buckets.size());
        Deque<Head> waiting = new ArrayDeque<>();
        for (BucketId bucket : buckets) {
            RowReader reader =
                    client.newRowReader(table, bucket, table.schema().columns(), pageBytes);
            readers.add(reader);
            waiting.add(new Head(reader));
            if (waiting.size() == FIRST_PAGES_AT_ONCE) {
                waiting.remove().advance();
            }
        }
        waiting.forEach(Head::advance);
    }

    /** Groups of buckets. Every key of a group sorts before every key of the next. */
    private static Collection<List<BucketId>> stretches(
            TableInfo table, List<Partition> partitions) {
        List<String> partitionKey = table.definition().partitionKey();
        List<Column> leading =
                table.schema()
                        .select(
                                table.schema().primaryKey().stream()
                                        .takeWhile(partitionKey::contains)
                                        .toList());
        Map<byte[], List<BucketId>> byPrefix = new TreeMap<>(Arrays::compareUnsigned);
        for (Partition partition : partitions) {
            ByteArrayOutputStream prefix = new ByteArrayOutputStream();
            for (Column column : leading) {
                String value = partition.values().get(partitionKey.indexOf(column.name()));
                prefix.writeBytes(
                        KeyEncoder.encodeExactly(
                                column, PartitionValues.parse(column.type(), value)));
            }
            byPrefix.computeIfAbsent(prefix.toByteArray(), first -> new ArrayList<>())
                    .addAll(table.buckets(partition.id()));
        }
        return byPrefix.values();
    }
}
