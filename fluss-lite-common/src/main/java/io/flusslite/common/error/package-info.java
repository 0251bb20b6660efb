/** The one exception type and its codes. */
@NullMarked
package io.flusslite.common.error;

import org.jspecify.annotations.NullMarked;
