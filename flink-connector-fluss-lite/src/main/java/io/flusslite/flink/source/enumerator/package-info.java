/** What the enumerator decides: where splits start, who reads them, and what is leased. No I/O. */
@NullMarked
package io.flusslite.flink.source.enumerator;

import org.jspecify.annotations.NullMarked;
