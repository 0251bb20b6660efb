package io.flusslite.server.rpc;

import java.time.Duration;

/**
 * What one port allows.
 *
 * @param stallTimeout the time to become known, to finish a request, or to take a response
 */
public record ConnectionLimits(int max, int maxForAddress, Duration stallTimeout) {}
