/** Decides who may do what. */
@NullMarked
package io.flusslite.server.access;

import org.jspecify.annotations.NullMarked;
