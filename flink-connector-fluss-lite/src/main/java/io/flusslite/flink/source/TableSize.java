package io.flusslite.flink.source;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.filter.Selection;
import io.flusslite.common.table.BucketId;
import java.util.List;

/** How much there is to read now, which the server knows without a scan. */
public record TableSize(long rows, int bucketsWithRows) {
    static TableSize of(FlussLiteClient client, Selection selection) {
        List<BucketId> buckets =
                client.admin().partitions(selection.table()).stream()
                        .filter(selection::includes)
                        .flatMap(partition -> selection.buckets(partition).stream())
                        .toList();
        List<Long> counts = client.admin().rowCounts(buckets);
        return new TableSize(
                counts.stream().mapToLong(Long::longValue).sum(),
                (int) counts.stream().filter(count -> count > 0).count());
    }
}
