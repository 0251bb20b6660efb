package io.flusslite.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.TableRow;
import io.flusslite.client.transport.Futures;
import io.flusslite.client.transport.NodeLink;
import io.flusslite.common.batch.Batch;
import io.flusslite.common.batch.BatchDecoder;
import io.flusslite.common.batch.BatchEncoder;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.JavaValues;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.Compression;
import io.flusslite.common.table.KeyEncoder;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableInfo;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Writes and lookups that go to one node, once, whether or not it leads. */
public final class DirectCalls {
    private DirectCalls() {}

    /** The bucket of a value of the table's only key column. */
    public static int bucketOf(TableInfo table, Object key) {
        return keyEncoder(table).bucket(keyRow(table, key), 0, table.bucketCount());
    }

    /** The row of each key, if it has one. All must be keys of the bucket. */
    public static CompletableFuture<List<Optional<TableRow>>> lookUp(
            NodeLink node, TableInfo table, BucketId bucket, List<?> keys) {
        List<byte[]> payload = new ArrayList<>();
        for (Object key : keys) {
            byte[] bytes = keyEncoder(table).encode(keyRow(table, key), 0);
            payload.add(
                    ByteBuffer.allocate(Integer.BYTES + bytes.length)
                            .putInt(bytes.length)
                            .put(bytes)
                            .array());
        }
        List<Column> columns = table.schema().columns();
        return node.exchange(
                        Api.LOOKUP, new DataMessages.Lookup(bucket, Column.ids(columns)), payload)
                .thenApply(
                        reply -> {
                            assertThat(reply.message().answeredKeys()).isEqualTo(keys.size());
                            BitSet found = BitSet.valueOf(reply.message().found());
                            RowBatch rows =
                                    found.isEmpty()
                                            ? null
                                            : new BatchDecoder(columns)
                                                    .decode(
                                                            Batch.read(
                                                                    ByteBuffer.wrap(
                                                                            reply.payload())));
                            List<Optional<TableRow>> answers = new ArrayList<>();
                            for (int key = 0, row = 0; key < keys.size(); key++) {
                                answers.add(
                                        found.get(key)
                                                ? Optional.of(new TableRow(columns, rows, row++))
                                                : Optional.empty());
                            }
                            return answers;
                        });
    }

    /** Sends a batch of one row, and throws the bucket's failure. */
    static void write(
            NodeLink node,
            TableInfo table,
            BucketId bucket,
            long writer,
            long sequence,
            List<?> values) {
        Schema schema = table.schema();
        byte[] batch =
                new BatchEncoder(schema.id(), schema.columns(), Compression.NONE)
                        .encode(row(schema.columns(), values), writer, sequence);
        var request =
                new DataMessages.Write(List.of(new DataMessages.BucketBytes(bucket, batch.length)));
        var failures =
                Futures.await(node.exchange(Api.WRITE, request, List.of(batch)))
                        .message()
                        .failures();
        if (!failures.isEmpty()) {
            throw failures.get(0).failure().toException();
        }
    }

    private static KeyEncoder keyEncoder(TableInfo table) {
        return new KeyEncoder(keyColumns(table), table.definition().bucketKey());
    }

    private static RowBatch keyRow(TableInfo table, Object key) {
        return row(keyColumns(table), List.of(key));
    }

    private static List<Column> keyColumns(TableInfo table) {
        return table.schema().select(table.definition().bucketKey());
    }

    private static RowBatch row(List<Column> columns, List<?> values) {
        RowBatch row = new RowBatch(Column.types(columns));
        for (int i = 0; i < columns.size(); i++) {
            JavaValues.append(row.column(i), columns.get(i).type(), values.get(i));
        }
        row.finishRow(ChangeKind.INSERT);
        return row;
    }
}
