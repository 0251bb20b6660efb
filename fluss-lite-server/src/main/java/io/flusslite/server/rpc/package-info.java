/** Serves the wire protocol. The only package that uses Netty. */
@NullMarked
package io.flusslite.server.rpc;

import org.jspecify.annotations.NullMarked;
