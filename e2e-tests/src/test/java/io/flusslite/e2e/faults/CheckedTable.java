package io.flusslite.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.LogScanner;
import io.flusslite.client.Lookuper;
import io.flusslite.client.ScanResult;
import io.flusslite.client.TableRow;
import io.flusslite.client.transport.Futures;
import io.flusslite.client.transport.NodeLink;
import io.flusslite.common.admin.LogBounds;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.type.DataType;
import io.flusslite.e2e.Testbed;
import io.flusslite.e2e.cluster.DirectCalls;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A table of {@code (id, step, serial, noise)}, and the history of what is read from it. */
final class CheckedTable {
    static final int BUCKETS = 3;
    static final int KEYS = 48;

    /** Takes the records of a log. */
    interface Reader {
        void read(int bucket, long offset, Change change);
    }

    private final FlussLiteClient client;
    private final TableInfo info;
    private final Writes writes;
    private final History history;
    private final Map<Integer, List<Integer>> keysByBucket;

    /** Creates the table. One that copies another has the same {@code writes}. */
    CheckedTable(FlussLiteClient client, String name, Writes writes) {
        this.client = client;
        this.writes = writes;
        Schema schema =
                Schema.builder()
                        .column("id", DataType.INT)
                        .column("step", DataType.BIGINT)
                        .column("serial", DataType.BIGINT)
                        .column("noise", DataType.BYTES)
                        .primaryKey(writes.keyed() ? new String[] {"id"} : new String[0])
                        .build();
        info =
                client.admin()
                        .createTable(
                                new TablePath("fluss", name),
                                TableDefinition.of(
                                        schema,
                                        Map.of(
                                                "bucket.num",
                                                "" + BUCKETS,
                                                "bucket.key",
                                                "id",
                                                "table.log.tiered.local-segments",
                                                "1")));
        history = new History(name, writes);
        keysByBucket =
                IntStream.range(0, KEYS)
                        .boxed()
                        .collect(Collectors.groupingBy(key -> DirectCalls.bucketOf(info, key)));
    }

    TableInfo info() {
        return info;
    }

    Writes writes() {
        return writes;
    }

    History history() {
        return history;
    }

    List<BucketId> buckets() {
        return info.buckets(Partition.WHOLE_TABLE.id());
    }

    List<Integer> keysOf(BucketId bucket) {
        return keysByBucket.get(bucket.bucket());
    }

    LogScanner scanFromStart() {
        LogScanner scanner = client.newLogScanner(info, info.schema().columns());
        buckets().forEach(bucket -> scanner.seek(bucket, 0));
        return scanner;
    }

    /** Polls once, and returns how many records that gave. */
    int poll(LogScanner scanner, Duration timeout, Reader reader) {
        int count = 0;
        for (ScanResult result : scanner.poll(timeout)) {
            if (result instanceof ScanResult.Failed failed) {
                throw failed.failure();
            }
            ScanResult.Rows rows = (ScanResult.Rows) result;
            for (TableRow row : rows.asRows(info.schema().columns())) {
                reader.read(rows.bucket().bucket(), rows.baseOffset() + row.index(), change(row));
                count++;
            }
        }
        return count;
    }

    /** Looks up every key through the client, which finds the leaders. */
    void lookUpAll(Lookuper lookuper) {
        long[] acknowledged = writes.acknowledged();
        var answers = IntStream.range(0, KEYS).mapToObj(key -> lookuper.lookup(key)).toList();
        for (int key = 0; key < KEYS; key++) {
            history.lookedUp(
                    "through the client",
                    key,
                    acknowledged[key],
                    step(Futures.await(answers.get(key))));
        }
    }

    /** Looks up a bucket's keys at one node. It fails if that node refuses. */
    CompletableFuture<Void> lookUpAt(int node, NodeLink link, BucketId bucket) {
        long[] acknowledged = writes.acknowledged();
        List<Integer> keys = keysOf(bucket);
        return DirectCalls.lookUp(link, info, bucket, keys)
                .thenAccept(
                        rows -> {
                            for (int i = 0; i < keys.size(); i++) {
                                history.lookedUp(
                                        "at node " + node,
                                        keys.get(i),
                                        acknowledged[keys.get(i)],
                                        step(rows.get(i)));
                            }
                        });
    }

    /** Reads the whole log, and every row, once nothing writes or reads any more. */
    void readFinally() {
        long unread =
                client.admin().logBounds(buckets()).stream().mapToLong(LogBounds::endOffset).sum();
        try (LogScanner scanner = scanFromStart()) {
            while (unread > 0) {
                int count = poll(scanner, Testbed.PATIENCE, history::readFinally);
                assertThat(count)
                        .as("a poll of %s with %d records to go", info.path(), unread)
                        .isPositive();
                unread -= count;
            }
        }
        history.finish();
        if (writes.keyed()) {
            try (Lookuper lookuper = client.newLookuper(info, info.schema().columns())) {
                lookUpAll(lookuper);
            }
        }
    }

    private static OptionalLong step(Optional<TableRow> row) {
        return row.map(found -> OptionalLong.of(change(found).step())).orElse(OptionalLong.empty());
    }

    private static Change change(TableRow row) {
        List<Object> values = row.values();
        return new Change(
                row.kind(), (Integer) values.get(0), (Long) values.get(1), (Long) values.get(2));
    }
}
