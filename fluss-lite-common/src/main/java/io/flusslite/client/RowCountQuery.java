package io.flusslite.client;

import static java.util.Objects.requireNonNull;

import io.flusslite.client.transport.Divisible;
import io.flusslite.client.transport.Reply;
import io.flusslite.common.protocol.DataMessages.BucketFailure;
import io.flusslite.common.protocol.RowMessages.CountRows;
import io.flusslite.common.protocol.RowMessages.RowCounts;
import io.flusslite.common.table.BucketId;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Gathers the leaders' row counts. It fails if any bucket does. */
final class RowCountQuery implements Divisible<CountRows, RowCounts> {
    private final Map<BucketId, Long> counts = new ConcurrentHashMap<>();

    @Override
    public Part<CountRows> part(List<BucketId> buckets) {
        return Part.of(new CountRows(buckets));
    }

    @Override
    public void onAnswer(List<BucketId> buckets, Reply<RowCounts> reply) {
        Set<BucketId> settled = Set.copyOf(buckets);
        for (BucketFailure failed : reply.message().failures()) {
            if (settled.contains(failed.bucket())) {
                throw failed.failure().toException();
            }
        }
        reply.message().buckets().stream()
                .filter(count -> settled.contains(count.bucket()))
                .forEach(count -> counts.put(count.bucket(), count.rows()));
    }

    long countOf(BucketId bucket) {
        return requireNonNull(counts.get(bucket));
    }
}
