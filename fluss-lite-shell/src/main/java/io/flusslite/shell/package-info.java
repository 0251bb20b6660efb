/** The commands that need Flink, and the local Flink that they run on. */
@NullMarked
package io.flusslite.shell;

import org.jspecify.annotations.NullMarked;
