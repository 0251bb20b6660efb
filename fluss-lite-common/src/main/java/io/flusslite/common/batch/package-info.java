/** The one columnar format for the log, the changelog, snapshot pages and lookup results. */
@NullMarked
package io.flusslite.common.batch;

import org.jspecify.annotations.NullMarked;
