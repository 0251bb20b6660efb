/** Reads log segments in the remote tier. The server and a client that reads directly share it. */
@NullMarked
package io.flusslite.common.segment;

import org.jspecify.annotations.NullMarked;
