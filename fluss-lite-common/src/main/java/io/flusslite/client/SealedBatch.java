package io.flusslite.client;

/**
 * An encoded batch on its way to a bucket.
 *
 * @param weight its size in memory or as encoded, whichever is more. Limits count this, so that
 *     rows that encode to almost nothing cannot pile up without bound.
 */
record SealedBatch(Lane lane, byte[] bytes, int rows, long weight) {}
