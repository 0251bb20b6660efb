/** The rules of the race: warming up, taking turns, timing and reporting. */
@NullMarked
package io.flusslite.bench.race;

import org.jspecify.annotations.NullMarked;
