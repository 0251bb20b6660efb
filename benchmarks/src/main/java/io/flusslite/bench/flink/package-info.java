/** Reading a table with Flink SQL, into a sink that keeps nothing but a checksum. */
@NullMarked
package io.flusslite.bench.flink;

import org.jspecify.annotations.NullMarked;
