/**
 * What the source stores in checkpoints, and what its readers and its enumerator tell each other.
 */
@NullMarked
package io.flusslite.flink.source.state;

import org.jspecify.annotations.NullMarked;
