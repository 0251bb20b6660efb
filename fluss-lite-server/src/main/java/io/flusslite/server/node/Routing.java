package io.flusslite.server.node;

import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.TierMessages.Sweep;
import io.flusslite.common.protocol.TierMessages.Swept;
import io.flusslite.server.coordinator.CatalogDesk;
import io.flusslite.server.coordinator.Coordinator;
import io.flusslite.server.coordinator.LeaseDesk;
import io.flusslite.server.rpc.Routes;
import io.flusslite.server.tablet.DataDesk;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Which desk answers each call. */
final class Routing {
    private final Routes routes;
    private final Coordinator coordinator;

    private Routing(Routes routes, Coordinator coordinator) {
        this.routes = routes;
        this.coordinator = coordinator;
    }

    static void fill(
            Routes routes,
            Coordinator coordinator,
            DataDesk data,
            Function<Sweep, CompletableFuture<Swept>> sweep) {
        Routing to = new Routing(routes, coordinator);
        to.catalog(Api.CREATE_DATABASE, CatalogDesk::createDatabase);
        to.catalog(Api.DROP_DATABASE, CatalogDesk::dropDatabase);
        to.catalog(Api.LIST_DATABASES, CatalogDesk::databases);
        to.catalog(Api.CREATE_TABLE, CatalogDesk::createTable);
        to.catalog(Api.ALTER_OPTIONS, CatalogDesk::alterOptions);
        to.catalog(Api.DROP_TABLE, CatalogDesk::dropTable);
        to.catalog(Api.LIST_TABLES, CatalogDesk::tables);
        to.catalog(Api.GET_TABLE, CatalogDesk::table);
        to.catalog(Api.CREATE_PARTITION, CatalogDesk::createPartition);
        to.catalog(Api.DROP_PARTITION, CatalogDesk::dropPartition);
        to.catalog(Api.LIST_PARTITIONS, CatalogDesk::partitions);

        to.leases(Api.ACQUIRE_LEASE, LeaseDesk::acquire);
        to.leases(Api.RENEW_LEASE, LeaseDesk::renew);
        to.leases(Api.RELEASE_SNAPSHOTS, LeaseDesk::release);
        to.leases(Api.CLOSE_LEASE, LeaseDesk::close);
        to.leases(Api.LET_GO_OF_LEASE, LeaseDesk::letGo);
        to.leases(Api.DROP_LEASE, LeaseDesk::drop);
        to.leases(Api.LIST_LEASES, LeaseDesk::list);
        to.leases(Api.LIST_SNAPSHOTS, LeaseDesk::snapshots);

        routes.addWithPayload(Api.WRITE, data::write);
        routes.addWithPayload(Api.FETCH, (request, none) -> data.fetch(request));
        routes.add(Api.LIST_OFFSETS, data::offsets);
        routes.addWithPayload(Api.READ_SNAPSHOT, (request, none) -> data.readSnapshot(request));
        routes.addWithPayload(Api.LOOKUP, data::lookup);

        routes.add(Api.TAKE_SNAPSHOTS, data::takeSnapshots);
        routes.addWithPayload(Api.GET_MANIFEST, (bucket, none) -> data.manifest(bucket));
        routes.add(Api.SWEEP, sweep);
    }

    private <Q, R> void catalog(Api<Q, R> api, BiFunction<CatalogDesk, Q, R> answer) {
        routes.add(api, request -> coordinator.withCatalog(desk -> answer.apply(desk, request)));
    }

    private <Q, R> void leases(Api<Q, R> api, BiFunction<LeaseDesk, Q, R> answer) {
        routes.add(api, request -> coordinator.withLeases(desk -> answer.apply(desk, request)));
    }
}
