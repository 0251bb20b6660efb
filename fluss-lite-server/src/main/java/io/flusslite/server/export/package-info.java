/** Turns rows into text, in the forms that {@code ingest} reads back. */
@NullMarked
package io.flusslite.server.export;

import org.jspecify.annotations.NullMarked;
