/** The calls that nodes make to each other, and the links that carry them. */
@NullMarked
package io.flusslite.server.peer;

import org.jspecify.annotations.NullMarked;
