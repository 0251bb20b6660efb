/** What is raced: one class for each workload. */
@NullMarked
package io.flusslite.bench.workload;

import org.jspecify.annotations.NullMarked;
