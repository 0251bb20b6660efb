/** How records become JSON, in stored metadata and on the wire. */
@NullMarked
package io.flusslite.common.json;

import org.jspecify.annotations.NullMarked;
