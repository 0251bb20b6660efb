/**
 * The at-least-once sink. A row passes the {@link BucketShuffle}, then {@link UpdatePairing}, and
 * then a writer hands it to the client.
 */
@NullMarked
package io.flusslite.flink.sink;

import org.jspecify.annotations.NullMarked;
