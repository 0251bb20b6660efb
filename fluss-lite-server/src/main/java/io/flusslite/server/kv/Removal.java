package io.flusslite.server.kv;

import java.util.List;

/**
 * Deletes that no writer sent, and to which neither the merge engine nor the delete behaviour
 * applies.
 *
 * @param keys distinct
 * @param writtenByMillis a row that has been written since stays
 * @param writerId with {@code sequence}, what the changelog's batches are marked with
 */
public record Removal(List<byte[]> keys, long writtenByMillis, long writerId, long sequence) {}
