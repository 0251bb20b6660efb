/** The Flink catalog: databases, tables, partitions and procedures. */
@NullMarked
package io.flusslite.flink.catalog;

import org.jspecify.annotations.NullMarked;
