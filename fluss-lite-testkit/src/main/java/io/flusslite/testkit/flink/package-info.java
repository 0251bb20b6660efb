/** A Flink cluster in this JVM, and the means to steer and watch its jobs. */
@NullMarked
package io.flusslite.testkit.flink;

import org.jspecify.annotations.NullMarked;
