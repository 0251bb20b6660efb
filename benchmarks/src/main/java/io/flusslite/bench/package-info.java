/** The command line of {@code benchmarks/run}. */
@NullMarked
package io.flusslite.bench;

import org.jspecify.annotations.NullMarked;
