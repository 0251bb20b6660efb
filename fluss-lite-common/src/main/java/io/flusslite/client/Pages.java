package io.flusslite.client;

import io.flusslite.client.transport.CallGroup;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Where a {@link RowReader} gets its pages. */
interface Pages {
    /**
     * A page as it was sent.
     *
     * @param continueAfterKey its last key; absent exactly if no row follows
     */
    record Encoded(byte[] batch, Optional<byte[]> continueAfterKey) {}

    /** Does not block. The call ends with {@code calls}. */
    CompletableFuture<Encoded> request(Optional<byte[]> afterKey, CallGroup calls);

    /** Frees what the server keeps for the reader. */
    default void close() {}
}
