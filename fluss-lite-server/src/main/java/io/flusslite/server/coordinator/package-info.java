/** Owns the metadata: it makes each decision durable, then visible, and only then deletes. */
@NullMarked
package io.flusslite.server.coordinator;

import org.jspecify.annotations.NullMarked;
