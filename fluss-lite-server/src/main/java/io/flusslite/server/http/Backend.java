package io.flusslite.server.http;

import io.flusslite.server.bucket.BucketContext;
import io.flusslite.server.coordinator.Coordinator;
import io.flusslite.server.rpc.Doorway;
import io.flusslite.server.rpc.Routes;
import io.flusslite.server.rpc.ServerTls;
import io.flusslite.server.tablet.Tablet;
import io.flusslite.server.tablet.Uplink;
import java.util.Optional;
import java.util.concurrent.Executor;

/**
 * The parts of a node that the HTTP port asks.
 *
 * @param calls the routes of the clients' port
 * @param pool does all work that is too long for a network thread
 */
public record Backend(
        Uplink uplink,
        Coordinator coordinator,
        Tablet tablet,
        BucketContext context,
        Routes calls,
        Doorway doorway,
        Optional<ServerTls> tls,
        Executor pool) {}
