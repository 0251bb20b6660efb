/**
 * Lookup joins. {@link io.flusslite.flink.lookup.LookupPlan} decides what to ask for when a query
 * is planned, and {@link io.flusslite.flink.lookup.LookupProviders} gives Flink the functions and
 * caches that run it.
 */
@NullMarked
package io.flusslite.flink.lookup;

import org.jspecify.annotations.NullMarked;
