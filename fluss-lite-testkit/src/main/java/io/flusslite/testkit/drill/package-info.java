/**
 * The restore drill. {@link io.flusslite.testkit.drill.RestoreDrill} runs each of the {@code
 * Scripts} as a {@code Trial} on a {@code Stage}, and compares their results.
 */
@NullMarked
package io.flusslite.testkit.drill;

import org.jspecify.annotations.NullMarked;
