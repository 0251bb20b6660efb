/** Runs a real server beside a test, in a process of its own. */
@NullMarked
package io.flusslite.testkit;

import org.jspecify.annotations.NullMarked;
