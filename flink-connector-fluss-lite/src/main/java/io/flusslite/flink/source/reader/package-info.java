/** What a reader decides: which rows to emit, where it is, and which snapshot is next. No I/O. */
@NullMarked
package io.flusslite.flink.source.reader;

import org.jspecify.annotations.NullMarked;
