/** How the source and the sink alike behave in a running job when the server fails them. */
@NullMarked
package io.flusslite.flink.job;

import org.jspecify.annotations.NullMarked;
