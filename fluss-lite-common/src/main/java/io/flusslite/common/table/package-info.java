/** What a table is: its name, schema, keys, partitions, buckets and options. */
@NullMarked
package io.flusslite.common.table;

import org.jspecify.annotations.NullMarked;
