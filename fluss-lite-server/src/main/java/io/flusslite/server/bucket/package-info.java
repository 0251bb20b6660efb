/** Owns one bucket: it orders the effects on the bucket's log, store and snapshots. */
@NullMarked
package io.flusslite.server.bucket;

import org.jspecify.annotations.NullMarked;
