package io.flusslite.server.node;

import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.Empty;
import io.flusslite.server.coordinator.CatalogDesk;
import io.flusslite.server.coordinator.ClusterDesk;
import io.flusslite.server.coordinator.Coordinator;
import io.flusslite.server.coordinator.LeaseDesk;
import io.flusslite.server.coordinator.LeaseReport;
import io.flusslite.server.disk.Blocking;
import io.flusslite.server.gate.UserDesk;
import io.flusslite.server.metastore.Connection;
import io.flusslite.server.metastore.MetadataCopy;
import io.flusslite.server.metastore.Mirror;
import io.flusslite.server.peer.PeerApi;
import io.flusslite.server.response.Response;
import io.flusslite.server.rpc.Routes;
import io.flusslite.server.tablet.BackupDesk;
import io.flusslite.server.tablet.DataDesk;
import io.flusslite.server.tablet.PeerDesk;
import io.flusslite.server.tablet.RoutingDesk;
import io.flusslite.server.tablet.StagedWrites;
import io.flusslite.server.tablet.UsageDesk;
import io.flusslite.server.tablet.VerifyDesk;
import io.flusslite.server.tiering.StagedRows;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;

/** Which desk answers each call. */
final class Routing {
    private final Routes routes;
    private final Coordinator coordinator;

    private Routing(Routes routes, Coordinator coordinator) {
        this.routes = routes;
        this.coordinator = coordinator;
    }

    static void fill(Routes routes, Services services, Threads threads) {
        Coordinator coordinator = services.coordinator();
        Routing to = new Routing(routes, coordinator);
        fillCatalog(to);
        fillMaintenance(to, services, threads);
        fillUsage(routes, services, threads);
        fillUsers(to, services.users());
        to.leases(Api.ACQUIRE_LEASE, LeaseDesk::acquire);
        to.leases(Api.RENEW_LEASE, LeaseDesk::renew);
        to.leases(Api.RELEASE_SNAPSHOTS, LeaseDesk::release);
        to.leases(Api.CLOSE_LEASE, LeaseDesk::close);
        to.leases(Api.LET_GO_OF_LEASE, LeaseDesk::letGo);
        to.leases(Api.DROP_LEASE, LeaseDesk::drop);
        routes.addMetadata(Api.LIST_LEASES, none -> coordinator.withReport(LeaseReport::listing));
        to.leases(Api.LIST_SNAPSHOTS, LeaseDesk::snapshots);
        to.leases(Api.DESCRIBE_RETENTION, LeaseDesk::retention);
        to.leases(Api.PIN, LeaseDesk::pin);

        to.cluster(Api.CLUSTER_STATUS, ClusterDesk::status);
        to.cluster(Api.DESCRIBE_BUCKETS, ClusterDesk::buckets);
        to.cluster(Api.REBALANCE, ClusterDesk::rebalance);
        to.cluster(Api.DECOMMISSION, ClusterDesk::decommission);
        routes.add(
                Api.SWEEP,
                page ->
                        coordinator
                                .sweepCursor()
                                .thenCompose(
                                        isCoordinator ->
                                                Blocking.supply(
                                                        () -> services.sweep().page(page),
                                                        threads.sweeper)));

        DataDesk data = new DataDesk(services.tablet(), threads.readers, threads.remoteReaders);
        StagedWrites commits = new StagedWrites(services.staged(), data, threads.stagers);
        routes.addWithPayload(
                Api.WRITE,
                (request, rows) ->
                        request.staged().isPresent()
                                ? commits.write(request, rows)
                                : data.write(request, rows));
        routes.addReader(Api.FETCH, (request, none, turns) -> data.fetch(request, turns));
        routes.addInquiry(Api.LIST_OFFSETS, call -> data.offsets(call).thenApply(Response::of));
        routes.addInquiry(
                Api.FIND_COMMIT_TIMES, call -> data.commitTimes(call).thenApply(Response::of));
        routes.addReader(
                Api.READ_SNAPSHOT, (request, none, turns) -> data.readSnapshot(request, turns));
        routes.addReader(Api.LOOKUP, data::lookup);
        routes.addReader(Api.PREFIX_LOOKUP, data::lookupPrefixes);

        routes.addReader(Api.READ_ROWS, (request, none, turns) -> data.readRows(request, turns));
        routes.add(Api.CLOSE_VIEW, data::closeView);
        routes.addInquiry(Api.COUNT_ROWS, call -> data.rowCounts(call).thenApply(Response::of));
        routes.add(Api.CLEAR_ROWS, data::clearRows);
        routes.add(Api.CUT_LOGS, coordinator::cutLogs);
        routes.addInquiry(Api.GET_MANIFEST, data::manifest);

        StagedRows staged = services.staged();
        routes.addWithPayload(
                Api.STAGE,
                (request, rows) ->
                        Blocking.supply(
                                () -> Response.of(staged.stage(request, rows)), threads.stagers));
        routes.addWithPayload(Api.READ_STAGED, (request, none) -> commits.read(request));
        routes.add(
                Api.END_TRANSACTION,
                request -> Blocking.supply(() -> staged.end(request), threads.stagers));

        RoutingDesk routing =
                new RoutingDesk(
                        services.uplink().self(),
                        services.enrolment().mirror(),
                        services.tablet(),
                        services.peers(),
                        threads.readers);
        routes.add(Api.FIND_LEADERS, routing::findLeaders);
        routes.add(Api.TAKE_SNAPSHOTS, routing::takeSnapshots);
        routes.add(Api.TIER_LOGS, routing::tierLogs);

        PeerDesk peers = services.peerDesk();
        routes.addWithPayload(PeerApi.REPLICATE, (poll, none) -> peers.replicate(poll));
        routes.add(PeerApi.LOG_ENDS, peers::logEnds);
        routes.add(PeerApi.SUMMARIZE_LOGS, peers::summarize);
        routes.add(PeerApi.FINISH_DROP, peers::finishDrop);
        routes.add(PeerApi.MAKE_SNAPSHOTS, peers::makeSnapshots);
        routes.add(PeerApi.COPY_LOGS, peers::copyLogs);
        routes.add(PeerApi.COMMIT_SNAPSHOT, coordinator::commit);
    }

    private static void fillMaintenance(Routing to, Services services, Threads threads) {
        Mirror mirror = services.enrolment().mirror();
        VerifyDesk verify =
                new VerifyDesk(
                        services.tablet(),
                        mirror,
                        services.peers(),
                        services.context(),
                        threads.verifiers);
        to.routes.add(Api.VERIFY, verify::forward);
        to.routes.add(PeerApi.VERIFY_HERE, verify::verify);
        to.leases(Api.VERIFY_LEASES, LeaseDesk::verify);

        Connection zooKeeper = services.enrolment().zooKeeper();
        BackupDesk backup =
                new BackupDesk(
                        services.tablet(),
                        mirror,
                        () ->
                                to.coordinator
                                        .withCluster(idle -> MetadataCopy.read(zooKeeper))
                                        .join(),
                        services.context(),
                        threads.downloaders);
        to.routes.add(Api.BEGIN_BACKUP, backup::begin);
        to.routes.addWithPayload(Api.READ_BACKUP, (request, none) -> backup.read(request));
        to.routes.add(Api.END_BACKUP, backup::end);
    }

    private static void fillUsage(Routes routes, Services services, Threads threads) {
        UsageDesk usage =
                new UsageDesk(services.tablet(), threads.inspectors, threads.remoteReaders);
        routes.add(Api.MEASURE_TABLES, usage::measure);
        routes.add(Api.MAP_BUCKETS, usage::map);
    }

    private static void fillUsers(Routing to, UserDesk users) {
        to.routes.add(Api.LOGIN, accepted -> CompletableFuture.completedFuture(new Empty()));
        to.routes.add(Api.LIST_USERS, users::list);
        to.routes.add(Api.SET_PASSWORD, users::setPassword);
        to.routes.addMetadata(Api.DROP_USER, users::drop);
        to.routes.addMetadata(Api.CHANGE_RIGHTS, users::changeRights);
        to.leases(PeerApi.FIND_OWNERS, LeaseDesk::owners);
    }

    private static void fillCatalog(Routing to) {
        to.catalog(Api.CREATE_DATABASE, CatalogDesk::createDatabase);
        to.catalog(Api.DROP_DATABASE, CatalogDesk::dropDatabase);
        to.catalog(Api.LIST_DATABASES, CatalogDesk::databases);
        to.catalog(Api.CREATE_TABLE, CatalogDesk::createTable);
        to.catalog(Api.ALTER_OPTIONS, CatalogDesk::alterOptions);
        to.catalog(Api.ALTER_SCHEMA, CatalogDesk::alterSchema);
        to.catalog(Api.RENAME_TABLE, CatalogDesk::renameTable);
        to.catalog(Api.GET_TABLE_BY_ID, CatalogDesk::tableById);
        to.catalog(Api.DROP_TABLE, CatalogDesk::dropTable);
        to.catalog(Api.LIST_TABLES, CatalogDesk::tables);
        to.catalog(Api.GET_TABLE, CatalogDesk::table);
        to.catalog(Api.ALTER_DATABASE, CatalogDesk::alterDatabase);
        to.catalog(Api.CREATE_VIEW, CatalogDesk::createView);
        to.catalog(Api.FIND_VIEW, CatalogDesk::view);
        to.catalog(Api.LIST_VIEWS, CatalogDesk::views);
        to.catalog(Api.ALTER_VIEW, CatalogDesk::alterView);
        to.catalog(Api.RENAME_VIEW, CatalogDesk::renameView);
        to.catalog(Api.DROP_VIEW, CatalogDesk::dropView);
        to.catalog(Api.CREATE_PARTITION, CatalogDesk::createPartition);
        to.catalog(Api.DROP_PARTITION, CatalogDesk::dropPartition);
        to.catalog(Api.LIST_PARTITIONS, CatalogDesk::partitions);
    }

    private <Q, R> void cluster(Api<Q, R> api, BiFunction<ClusterDesk, Q, R> answer) {
        routes.addMetadata(
                api, request -> coordinator.withCluster(desk -> answer.apply(desk, request)));
    }

    private <Q, R> void catalog(Api<Q, R> api, BiFunction<CatalogDesk, Q, R> answer) {
        routes.addMetadata(
                api, request -> coordinator.withCatalog(desk -> answer.apply(desk, request)));
    }

    private <Q, R> void leases(Api<Q, R> api, BiFunction<LeaseDesk, Q, R> answer) {
        routes.addMetadata(
                api, request -> coordinator.withLeases(desk -> answer.apply(desk, request)));
    }
}
