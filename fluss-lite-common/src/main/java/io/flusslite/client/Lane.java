package io.flusslite.client;

import java.util.List;

/**
 * A bucket, named by its partition's values. Unlike a {@link BucketId} it is known without asking
 * the server, and stays the same when the partition is dropped and created again.
 */
record Lane(List<String> partition, int bucket) {}
