/** Decides about databases, tables and partitions. It has no clock, thread, file or socket. */
@NullMarked
package io.flusslite.server.control;

import org.jspecify.annotations.NullMarked;
