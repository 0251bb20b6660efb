package io.flusslite.client.transport;

import io.flusslite.common.admin.LogBounds;
import io.flusslite.common.protocol.DataMessages.BucketFailure;
import io.flusslite.common.protocol.DataMessages.ListOffsets;
import io.flusslite.common.protocol.DataMessages.Offsets;
import io.flusslite.common.table.BucketId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Puts the answers of several leaders together as one, in the order that was asked for. */
final class OffsetsQuery implements Divisible<ListOffsets, Offsets> {
    private final ListOffsets request;
    private final Map<BucketId, LogBounds> bounds = new HashMap<>();
    private final Map<BucketId, BucketFailure> failures = new HashMap<>();

    OffsetsQuery(ListOffsets request) {
        this.request = request;
    }

    @Override
    public Part<ListOffsets> part(List<BucketId> buckets) {
        return Part.of(new ListOffsets(buckets, request.timestampMillis()));
    }

    @Override
    public synchronized void onAnswer(List<BucketId> buckets, Reply<Offsets> reply) {
        Set<BucketId> settled = Set.copyOf(buckets);
        reply.message().buckets().stream()
                .filter(found -> settled.contains(found.bucket()))
                .forEach(found -> bounds.put(found.bucket(), found));
        reply.message().failures().stream()
                .filter(failed -> settled.contains(failed.bucket()))
                .forEach(failed -> failures.put(failed.bucket(), failed));
    }

    synchronized Offsets answer() {
        return new Offsets(inOrder(bounds), inOrder(failures));
    }

    private <T> List<T> inOrder(Map<BucketId, T> found) {
        return request.buckets().stream().map(found::get).filter(Objects::nonNull).toList();
    }
}
