/** The marks that tell the public API from the rest. */
@NullMarked
package io.flusslite.common.api;

import org.jspecify.annotations.NullMarked;
