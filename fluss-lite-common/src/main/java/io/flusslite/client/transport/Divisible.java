package io.flusslite.client.transport;

import io.flusslite.common.table.BucketId;
import java.util.List;

/** A request about several buckets, of which each leader gets its own share. */
public interface Divisible<Q, R> {
    /** What is sent to one leader. The payload's pieces are not copied. */
    record Part<Q>(Q message, List<byte[]> payload) {
        public static <Q> Part<Q> of(Q message) {
            return new Part<>(message, List.of());
        }
    }

    /** The request for some of the buckets. It may be asked for again, from any thread. */
    Part<Q> part(List<BucketId> buckets);

    /**
     * Takes the last word on some buckets: each is in exactly one such list. Whatever the reply
     * says of others is to be passed over. It runs on the client's threads, several at once, and
     * must not block. If it throws, the call fails.
     */
    void onAnswer(List<BucketId> buckets, Reply<R> reply);
}
