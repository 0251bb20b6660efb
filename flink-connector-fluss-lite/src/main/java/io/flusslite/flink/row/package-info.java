/** Flink's types and rows, to and from fluss-lite's types and column vectors. */
@NullMarked
package io.flusslite.flink.row;

import org.jspecify.annotations.NullMarked;
