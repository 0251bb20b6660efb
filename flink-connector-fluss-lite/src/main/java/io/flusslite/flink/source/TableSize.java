package io.flusslite.flink.source;

import io.flusslite.client.Admin;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.filter.Selection;
import io.flusslite.common.table.BucketId;
import io.flusslite.flink.source.enumerator.Scan;
import java.util.List;

/** How much there is to read now, which the server knows without a scan. */
public record TableSize(long rows, int bucketsWithRows) {
    /** Retention may drop a partition between the listing and the count. */
    private static final int ATTEMPTS = 5;

    static TableSize of(Admin admin, Scan scan) {
        for (int attempt = 1; ; attempt++) {
            try {
                List<Long> counts = counts(admin, scan);
                return new TableSize(
                        counts.stream().mapToLong(Long::longValue).sum(),
                        (int) counts.stream().filter(count -> count > 0).count());
            } catch (FlussLiteException e) {
                if (e.code() != ErrorCode.PARTITION_NOT_FOUND || attempt == ATTEMPTS) {
                    throw e;
                }
            }
        }
    }

    private static List<Long> counts(Admin admin, Scan scan) {
        Selection selection = scan.selection();
        List<BucketId> buckets =
                admin.partitions(scan.table()).stream()
                        .filter(selection::includes)
                        .flatMap(partition -> selection.buckets(partition).stream())
                        .toList();
        return scan.readsRows(scan.start())
                ? admin.rowCounts(buckets)
                : admin.logBounds(buckets).stream()
                        .map(log -> log.endOffset() - log.startOffset())
                        .toList();
    }
}
