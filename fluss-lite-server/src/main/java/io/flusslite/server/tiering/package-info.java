/** Owns the remote log: copying segments, publishing manifests, and deleting what nothing names. */
@NullMarked
package io.flusslite.server.tiering;

import org.jspecify.annotations.NullMarked;
