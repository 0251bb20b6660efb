/** The HTTP port: health and metrics. */
@NullMarked
package io.flusslite.server.http;

import org.jspecify.annotations.NullMarked;
