/** What a handler hands to the network, so that neither needs to know the other. */
@NullMarked
package io.flusslite.server.response;

import org.jspecify.annotations.NullMarked;
