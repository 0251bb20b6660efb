package io.flusslite.client.transport;

import io.flusslite.common.table.BucketId;
import java.util.List;

/** A request about several buckets, of which each leader gets its own share. */
public interface Divisible<Q, R> {
    /** The request for some of the buckets. It may be asked for again, from any thread. */
    Q message(List<BucketId> buckets);

    /** The payload that goes with {@link #message}. The pieces are not copied. */
    default List<byte[]> payload(List<BucketId> buckets) {
        return List.of();
    }

    /**
     * Takes the last word on some buckets: each is in exactly one such list. Whatever the reply
     * says of others is to be passed over. It runs on the client's threads, several at once, and
     * must not block. If it throws, the call fails.
     */
    void onAnswer(List<BucketId> buckets, Reply<R> reply);
}
