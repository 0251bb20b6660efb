/**
 * Conditions on rows. They compare values in their key encoding, whose byte order is value order,
 * so one comparison serves every type: for rows, partitions and the bounds of batches.
 */
@NullMarked
package io.flusslite.common.filter;

import org.jspecify.annotations.NullMarked;
