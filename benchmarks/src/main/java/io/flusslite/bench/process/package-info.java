/** Child processes, and what the machine knows about them. */
@NullMarked
package io.flusslite.bench.process;

import org.jspecify.annotations.NullMarked;
