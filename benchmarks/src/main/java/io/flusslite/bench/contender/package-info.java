/** The systems that race, behind one interface, so that a workload is written once. */
@NullMarked
package io.flusslite.bench.contender;

import org.jspecify.annotations.NullMarked;
