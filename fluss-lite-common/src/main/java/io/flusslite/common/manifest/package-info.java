/** Says which remote objects make up a bucket's log. Pure: it reads and writes nothing. */
@NullMarked
package io.flusslite.common.manifest;

import org.jspecify.annotations.NullMarked;
