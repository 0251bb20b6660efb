/** The command line. */
@NullMarked
package io.flusslite.server.cli;

import org.jspecify.annotations.NullMarked;
