/** Reads tables, and compares rows in a way that can say what differs. */
@NullMarked
package io.flusslite.testkit.rows;

import org.jspecify.annotations.NullMarked;
