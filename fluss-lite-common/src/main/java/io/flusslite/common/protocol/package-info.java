/** The messages between client and server, and how they are framed. See docs/formats.md. */
@NullMarked
package io.flusslite.common.protocol;

import org.jspecify.annotations.NullMarked;
