/** Wires one server together: it reads the options, starts the threads and routes the calls. */
@NullMarked
package io.flusslite.server.node;

import org.jspecify.annotations.NullMarked;
