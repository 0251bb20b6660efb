/** The remote tier: immutable objects under keys such as {@code kv/7/0/3/upload/000012.sst}. */
@NullMarked
package io.flusslite.server.remote;

import org.jspecify.annotations.NullMarked;
