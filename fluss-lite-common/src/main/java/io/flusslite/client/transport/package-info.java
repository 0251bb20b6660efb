/** Sockets, request ids, timeouts and retries. Internal to the client. */
@NullMarked
package io.flusslite.client.transport;

import org.jspecify.annotations.NullMarked;
