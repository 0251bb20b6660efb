/** The Java client. Start at {@link io.flusslite.client.FlussLiteClient}. See docs/client.md. */
@NullMarked
package io.flusslite.client;

import org.jspecify.annotations.NullMarked;
