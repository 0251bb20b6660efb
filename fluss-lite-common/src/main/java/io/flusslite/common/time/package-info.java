/** Time for waits. */
@NullMarked
package io.flusslite.common.time;

import org.jspecify.annotations.NullMarked;
