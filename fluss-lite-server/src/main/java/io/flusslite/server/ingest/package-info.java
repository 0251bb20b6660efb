/**
 * Reads CSV and JSON Lines into rows of a table. {@code Input} and the two row readers touch the
 * file; all else decides from text alone, and nothing here talks to a server.
 */
@NullMarked
package io.flusslite.server.ingest;

import org.jspecify.annotations.NullMarked;
