package io.flusslite.client;

import io.flusslite.client.transport.Divisible;
import io.flusslite.client.transport.Reply;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.protocol.DataMessages.BucketFailure;
import io.flusslite.common.protocol.DataMessages.BucketOffset;
import io.flusslite.common.protocol.SavepointMessages.CommitTime;
import io.flusslite.common.protocol.SavepointMessages.CommitTimes;
import io.flusslite.common.protocol.SavepointMessages.FindCommitTimes;
import io.flusslite.common.table.BucketId;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Gathers the leaders' answers about commit times. A dropped bucket has none. */
final class CommitTimeQuery implements Divisible<FindCommitTimes, CommitTimes> {
    private final List<BucketOffset> positions;
    private final Queue<CommitTime> found = new ConcurrentLinkedQueue<>();

    CommitTimeQuery(List<BucketOffset> positions) {
        this.positions = List.copyOf(positions);
    }

    @Override
    public Part<FindCommitTimes> part(List<BucketId> buckets) {
        Set<BucketId> asked = Set.copyOf(buckets);
        return Part.of(
                new FindCommitTimes(
                        positions.stream().filter(at -> asked.contains(at.bucket())).toList()));
    }

    @Override
    public void onAnswer(List<BucketId> buckets, Reply<CommitTimes> reply) {
        Set<BucketId> settled = Set.copyOf(buckets);
        for (BucketFailure failed : reply.message().failures()) {
            ErrorCode code = failed.failure().code();
            boolean dropped =
                    code == ErrorCode.TABLE_NOT_FOUND || code == ErrorCode.PARTITION_NOT_FOUND;
            if (settled.contains(failed.bucket()) && !dropped) {
                throw failed.failure().toException();
            }
        }
        reply.message().buckets().stream()
                .filter(time -> settled.contains(time.bucket()))
                .forEach(found::add);
    }

    List<CommitTime> answer() {
        return List.copyOf(found);
    }
}
