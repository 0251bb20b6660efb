package io.flusslite.client;

import static java.util.Objects.requireNonNull;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.protocol.DataMessages.BucketBytes;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Partition;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Decides which of a writer's batches to send, and keeps each until it is acknowledged. No I/O, and
 * not thread-safe.
 *
 * <p>A lane is in at most one request at a time, and its batches leave only from the front. That is
 * what lets the server drop repeats by their sequence.
 */
final class SendQueue {
    /** Keeps a request within the frame limit, and its work within the request timeout. */
    static final long MAX_REQUEST_WEIGHT = 16 << 20;

    /** Something for the owner to do, and to report on. */
    sealed interface Step {}

    /** Find a partition's id, and report it to {@link #resolved}. */
    record Resolve(List<String> partition) implements Step {}

    /** Send these, and report each answer to {@link #answered} with the part that it is for. */
    record Send(List<Share> shares) implements Step {
        List<BucketId> buckets() {
            return shares.stream().map(Share::bucket).toList();
        }

        /** The part for some of its buckets. */
        Send only(List<BucketId> buckets) {
            if (buckets.size() == shares.size()) {
                return this;
            }
            Set<BucketId> kept = Set.copyOf(buckets);
            return new Send(
                    shares.stream().filter(share -> kept.contains(share.bucket())).toList());
        }

        DataMessages.Write message() {
            return new DataMessages.Write(
                    shares.stream().map(s -> new BucketBytes(s.bucket(), s.bytes())).toList());
        }

        List<byte[]> payload() {
            List<byte[]> pieces = new ArrayList<>();
            shares.forEach(share -> share.batches().forEach(batch -> pieces.add(batch.bytes())));
            return pieces;
        }
    }

    /** The first batches of one lane. */
    record Share(Lane lane, BucketId bucket, List<SealedBatch> batches, int bytes) {}

    private final long tableId;

    /** Every unacknowledged batch. No lane's queue is empty. */
    private final Map<Lane, ArrayDeque<SealedBatch>> lanes = new HashMap<>();

    /** The lanes that have batches and are in no request. */
    private final Set<Lane> waiting = new LinkedHashSet<>();

    private final Map<List<String>, Long> partitionIds = new HashMap<>();
    private final Set<List<String>> resolving = new HashSet<>();
    private long weight;
    private long rows;
    private long bytesSent;

    SendQueue(long tableId) {
        this.tableId = tableId;
        partitionIds.put(Partition.WHOLE_TABLE.values(), Partition.WHOLE_TABLE.id());
    }

    /** The {@link SealedBatch#weight} of all that is unacknowledged. */
    long weight() {
        return weight;
    }

    long rows() {
        return rows;
    }

    /** The bytes of all acknowledged batches. */
    long bytesSent() {
        return bytesSent;
    }

    void add(SealedBatch batch) {
        if (!lanes.containsKey(batch.lane())) {
            waiting.add(batch.lane());
        }
        lanes.computeIfAbsent(batch.lane(), lane -> new ArrayDeque<>()).add(batch);
        weight += batch.weight();
        rows += batch.rows();
    }

    /** All that can be started now. It counts as started. */
    List<Step> takeSteps() {
        List<Step> steps = new ArrayList<>();
        List<Share> shares = new ArrayList<>();
        long requestWeight = 0;
        for (Iterator<Lane> candidates = waiting.iterator(); candidates.hasNext(); ) {
            Lane lane = candidates.next();
            Long partitionId = partitionIds.get(lane.partition());
            if (partitionId == null) {
                if (resolving.add(lane.partition())) {
                    steps.add(new Resolve(lane.partition()));
                }
                continue;
            }
            candidates.remove();
            List<SealedBatch> batches = new ArrayList<>();
            int bytes = 0;
            for (SealedBatch batch : requireNonNull(lanes.get(lane))) {
                batches.add(batch);
                bytes += batch.bytes().length;
                requestWeight += batch.weight();
                if (requestWeight >= MAX_REQUEST_WEIGHT) {
                    break;
                }
            }
            BucketId bucket = new BucketId(tableId, partitionId, lane.bucket());
            shares.add(new Share(lane, bucket, batches, bytes));
            if (requestWeight >= MAX_REQUEST_WEIGHT) {
                steps.add(new Send(shares));
                shares = new ArrayList<>();
                requestWeight = 0;
            }
        }
        if (!shares.isEmpty()) {
            steps.add(new Send(shares));
        }
        return steps;
    }

    void resolved(Partition partition) {
        resolving.remove(partition.values());
        partitionIds.put(partition.values(), partition.id());
    }

    /** Frees the request's lanes. Throws for a failure that sending again cannot mend. */
    void answered(Send request, DataMessages.Written answer) {
        Set<BucketId> dropped = new HashSet<>();
        Set<BucketId> own = answer.failures().isEmpty() ? Set.of() : Set.copyOf(request.buckets());
        for (DataMessages.BucketFailure bucket : answer.failures()) {
            if (!own.contains(bucket.bucket())) {
                continue; // It is being sent again.
            }
            if (bucket.failure().code() != ErrorCode.PARTITION_NOT_FOUND
                    || bucket.bucket().partitionId() == Partition.WHOLE_TABLE.id()) {
                throw bucket.failure().toException();
            }
            dropped.add(bucket.bucket());
        }
        for (Share share : request.shares()) {
            ArrayDeque<SealedBatch> queue = requireNonNull(lanes.get(share.lane()));
            if (dropped.contains(share.bucket())) {
                // Only if it still has that id: another lane may have found the new one already.
                partitionIds.remove(share.lane().partition(), share.bucket().partitionId());
            } else {
                for (SealedBatch batch : share.batches()) {
                    queue.remove();
                    weight -= batch.weight();
                    rows -= batch.rows();
                }
                bytesSent += share.bytes();
            }
            if (queue.isEmpty()) {
                lanes.remove(share.lane());
            } else {
                waiting.add(share.lane());
            }
        }
    }

    /** Drops what waits for a partition that could not be resolved. */
    void discard(List<String> partition) {
        resolving.remove(partition);
        for (Lane lane :
                waiting.stream()
                        .filter(candidate -> candidate.partition().equals(partition))
                        .toList()) {
            waiting.remove(lane);
            for (SealedBatch batch : requireNonNull(lanes.remove(lane))) {
                weight -= batch.weight();
                rows -= batch.rows();
            }
        }
    }

    /** Drops every batch. Nothing may be reported afterwards. */
    void clear() {
        lanes.clear();
        waiting.clear();
        weight = 0;
        rows = 0;
    }
}
