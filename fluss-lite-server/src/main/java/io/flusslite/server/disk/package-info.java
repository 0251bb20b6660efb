/** File operations that survive a power cut. */
@NullMarked
package io.flusslite.server.disk;

import org.jspecify.annotations.NullMarked;
