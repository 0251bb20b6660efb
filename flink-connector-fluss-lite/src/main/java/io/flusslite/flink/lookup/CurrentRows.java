package io.flusslite.flink.lookup;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.RowReader;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableInfo;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Reads every row that a primary-key table has, a bucket at a time. It takes no lease. */
final class CurrentRows {
    private static final List<byte[]> EVERY_KEY = List.of(new byte[0]);

    /** The client ends a longer wait itself, at its timeouts. */
    private static final Duration POLL = Duration.ofSeconds(1);

    private CurrentRows() {}

    static void read(
            FlussLiteClient client,
            TableInfo table,
            List<Column> columns,
            Consumer<RowBatch> sink) {
        for (Partition partition : client.admin().partitions(table)) {
            try {
                for (BucketId bucket : table.buckets(partition.id())) {
                    try (RowReader reader =
                            client.newRowReader(
                                    table, bucket, EVERY_KEY, Optional.empty(), columns)) {
                        drain(reader, sink);
                    }
                }
            } catch (FlussLiteException e) {
                if (e.code()
                        != ErrorCode.PARTITION_NOT_FOUND) { // It was dropped since the listing.
                    throw e;
                }
            }
        }
    }

    private static void drain(RowReader reader, Consumer<RowBatch> sink) {
        Optional<RowReader.Page> page;
        do {
            page = reader.poll(POLL);
            page.map(RowReader.Page::rows).ifPresent(sink);
        } while (page.isEmpty() || !page.get().last());
    }
}
