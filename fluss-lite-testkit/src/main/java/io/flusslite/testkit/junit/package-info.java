/**
 * The JUnit Jupiter extension, {@link io.flusslite.testkit.junit.FlussLite}, and what it hands a
 * test.
 */
@NullMarked
package io.flusslite.testkit.junit;

import org.jspecify.annotations.NullMarked;
