package io.flusslite.client.transport;

import java.time.Duration;

/**
 * How long calls may take.
 *
 * @param connect all attempts of a call, while no server has ever been reached
 * @param request one attempt, not counting the wait that a long poll asks for
 * @param retry all attempts of a call, once a server has been reached
 */
public record Timeouts(Duration connect, Duration request, Duration retry) {}
