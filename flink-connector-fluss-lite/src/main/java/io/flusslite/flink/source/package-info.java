/**
 * The Flink source: its public API, and the adapters that connect Flink and the client to the
 * deciding classes in the subpackages.
 */
@NullMarked
package io.flusslite.flink.source;

import org.jspecify.annotations.NullMarked;
