/** Lets callers in, and holds each call against its rule. */
@NullMarked
package io.flusslite.server.gate;

import org.jspecify.annotations.NullMarked;
