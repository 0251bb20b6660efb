/** Typed options over maps of text, and the check that catches a mistyped one. */
@NullMarked
package io.flusslite.common.config;

import org.jspecify.annotations.NullMarked;
