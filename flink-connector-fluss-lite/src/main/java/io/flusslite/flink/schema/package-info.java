/** Converts between Flink's rows and what the ready schemas offer: JSON text, records and POJOs. */
@NullMarked
package io.flusslite.flink.schema;

import org.jspecify.annotations.NullMarked;
