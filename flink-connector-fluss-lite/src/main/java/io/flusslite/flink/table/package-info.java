/** Tables in Flink SQL: the factory, and the planner's view of the source and the sink. */
@NullMarked
package io.flusslite.flink.table;

import org.jspecify.annotations.NullMarked;
