package io.flusslite.client;

import io.flusslite.client.transport.Transport;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.Empty;
import io.flusslite.common.protocol.LeaseMessages;
import io.flusslite.common.protocol.SavepointMessages;
import java.util.concurrent.CompletableFuture;

/**
 * The calls about leases, which {@link LeaseMessages} describes. None blocks, and cancelling one
 * stops its retries. Thread-safe.
 */
public final class Leases {
    private final Transport transport;

    Leases(Transport transport) {
        this.transport = transport;
    }

    public CompletableFuture<LeaseMessages.Grants> acquire(LeaseMessages.Acquire request) {
        return transport.call(Api.ACQUIRE_LEASE, request);
    }

    public CompletableFuture<LeaseMessages.Renewed> renew(LeaseMessages.Renew request) {
        return transport.call(Api.RENEW_LEASE, request);
    }

    public CompletableFuture<Empty> release(LeaseMessages.Release request) {
        return transport.call(Api.RELEASE_SNAPSHOTS, request);
    }

    public CompletableFuture<Empty> close(LeaseMessages.Close request) {
        return transport.call(Api.CLOSE_LEASE, request);
    }

    public CompletableFuture<Empty> letGo(LeaseMessages.LetGo request) {
        return transport.call(Api.LET_GO_OF_LEASE, request);
    }

    public CompletableFuture<LeaseMessages.Dropped> drop(LeaseMessages.Drop request) {
        return transport.call(Api.DROP_LEASE, request);
    }

    public CompletableFuture<LeaseMessages.Listing> list() {
        return transport.call(Api.LIST_LEASES, new Empty());
    }

    public CompletableFuture<SavepointMessages.Retention> retention(
            SavepointMessages.DescribeRetention request) {
        return transport.call(Api.DESCRIBE_RETENTION, request);
    }

    public CompletableFuture<SavepointMessages.Pinned> pin(SavepointMessages.Pin request) {
        return transport.call(Api.PIN, request);
    }
}
