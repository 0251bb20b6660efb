/** Reads a file of SQL into statements. It knows nothing of Flink. */
@NullMarked
package io.flusslite.shell.script;

import org.jspecify.annotations.NullMarked;
