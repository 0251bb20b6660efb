/** Rows in memory, column by column. Four kinds of vector carry every logical type. */
@NullMarked
package io.flusslite.common.column;

import org.jspecify.annotations.NullMarked;
