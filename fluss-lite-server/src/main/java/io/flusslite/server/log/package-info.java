/** A bucket's log on local disk: segments of batches, their indexes, and recovery. */
@NullMarked
package io.flusslite.server.log;

import org.jspecify.annotations.NullMarked;
