/**
 * Tells whether a savepoint will restore, and pins it. {@link
 * io.flusslite.flink.savepoint.Savepoint} reads the files, {@link
 * io.flusslite.flink.savepoint.Savepoints} asks the server, and {@code Verdicts} decides.
 */
@NullMarked
package io.flusslite.flink.savepoint;

import org.jspecify.annotations.NullMarked;
