/** The HTTP port: the console, its JSON API, health and metrics. {@code Site} lists the routes. */
@NullMarked
package io.flusslite.server.http;

import org.jspecify.annotations.NullMarked;
