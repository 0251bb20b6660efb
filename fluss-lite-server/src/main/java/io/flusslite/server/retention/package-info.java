/**
 * Decides what is held and what may go. It has no clock, thread, file or socket: each decision is
 * the changes that its caller must make durable and then apply.
 */
@NullMarked
package io.flusslite.server.retention;

import org.jspecify.annotations.NullMarked;
