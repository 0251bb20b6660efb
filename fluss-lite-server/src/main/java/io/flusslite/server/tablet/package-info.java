/** The buckets of this node, and the calls that write and read them. */
@NullMarked
package io.flusslite.server.tablet;

import org.jspecify.annotations.NullMarked;
