/** The rows that are written, and the checksum that every read must arrive at. */
@NullMarked
package io.flusslite.bench.data;

import org.jspecify.annotations.NullMarked;
