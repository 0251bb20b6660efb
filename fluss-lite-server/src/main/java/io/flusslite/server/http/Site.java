package io.flusslite.server.http;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.UserMessages;
import io.flusslite.server.access.Principal;
import io.flusslite.server.bucket.Bucket;
import io.flusslite.server.disk.Async;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * All that the HTTP port serves. It outlives the node's other parts at both ends, so that probes
 * are answered while the node starts and stops.
 */
public final class Site {
    private static final int MAX_AT_WORK = 32;
    private static final Duration TIMEOUT = Duration.ofSeconds(20);

    private record Running(
            Backend backend, ClusterCalls cluster, CompletableFuture<?> bucketsOpened) {}

    private final Guard guard;
    private final boolean authenticates;

    /** The caller of each request that is being worked on. */
    private final List<Principal> atWork = new ArrayList<>();

    private volatile @Nullable Running running;
    private volatile boolean stopping;

    /**
     * {@code hosts} are the names by which it may be reached, besides localhost and IP addresses.
     */
    public Site(Collection<String> hosts, boolean authenticates) {
        this.authenticates = authenticates;
        guard = new Guard(hosts);
    }

    /** The node has begun to serve its clients. */
    public void onStarted(Backend backend) {
        running =
                new Running(
                        backend,
                        new ClusterCalls(backend),
                        Async.allOf(
                                backend.tablet().buckets().stream().map(Bucket::settled).toList()));
    }

    public void onStopping() {
        stopping = true;
    }

    /**
     * Every route. Each handler's classes are loaded by its first request, and not by the start.
     */
    List<Route> routes() {
        return List.of(
                new Route(
                        "GET", "/", Route.Admits.USERS, atOnce(call -> Assets.find("index.html"))),
                new Route(
                        "GET",
                        "/assets/{name}",
                        Route.Admits.ANYONE,
                        atOnce(call -> Assets.find(call.text("name")))),
                new Route(
                        "GET",
                        "/health/live",
                        Route.Admits.ANYONE,
                        atOnce(call -> Answer.text(200, "live"))),
                new Route("GET", "/health/ready", Route.Admits.ANYONE, atOnce(call -> readiness())),
                new Route(
                        "GET",
                        "/metrics",
                        Route.Admits.READERS_OF_ALL,
                        work(
                                (node, call) ->
                                        Metrics.scrape(node.backend(), whyNotReady().isEmpty()))),
                new Route(
                        "GET",
                        "/api/v1/cluster",
                        Route.Admits.USERS,
                        json((cluster, call) -> ClusterApi.describe(cluster, call))),
                new Route(
                        "GET",
                        "/api/v1/tables",
                        Route.Admits.USERS,
                        json((cluster, call) -> TablesApi.list(cluster, call))),
                new Route(
                        "GET",
                        "/api/v1/tables/{id}",
                        Route.Admits.USERS,
                        json((cluster, call) -> TablesApi.describe(cluster, call))),
                new Route(
                        "GET",
                        "/api/v1/tables/{id}/buckets",
                        Route.Admits.USERS,
                        json((cluster, call) -> BucketsApi.list(cluster, call))),
                new Route(
                        "GET",
                        "/api/v1/leases",
                        Route.Admits.USERS,
                        json((cluster, call) -> LeasesApi.list(cluster, call))),
                new Route(
                        "DELETE",
                        "/api/v1/leases",
                        Route.Admits.USERS,
                        json((cluster, call) -> LeasesApi.drop(cluster, call))));
    }

    Router router() {
        return new Router(guard, this::identify, routes());
    }

    private CompletableFuture<Principal> identify(Call call) {
        Optional<UserMessages.Login> login = call.login();
        if (!authenticates || login.isEmpty()) {
            return CompletableFuture.completedFuture(
                    authenticates ? Principal.ANONYMOUS : Principal.TRUSTED);
        }
        return requireRunning()
                .backend()
                .doorway()
                .logIn(login.get(), call.from())
                .thenApply(Supplier::get);
    }

    private Running requireRunning() {
        Running node = running;
        if (node == null || stopping) {
            throw FlussLiteException.of(
                    ErrorCode.UNAVAILABLE, "The server is %s.", stopping ? "stopping" : "starting");
        }
        return node;
    }

    private Answer readiness() {
        return whyNotReady()
                .map(reason -> Answer.text(503, reason))
                .orElseGet(() -> Answer.text(200, "ready"));
    }

    private Optional<String> whyNotReady() {
        Running node = running;
        if (stopping) {
            return Optional.of("stopping");
        }
        if (node == null || !node.bucketsOpened().isDone()) {
            return Optional.of("starting");
        }
        return node.backend().uplink().hasSessionLease()
                ? Optional.empty()
                : Optional.of("cut off from ZooKeeper");
    }

    private static Function<Call, CompletableFuture<Answer>> atOnce(
            Function<Call, Answer> handler) {
        return call -> CompletableFuture.completedFuture(handler.apply(call));
    }

    private Function<Call, CompletableFuture<Answer>> json(
            BiFunction<ClusterCalls, Call, CompletableFuture<? extends Record>> handler) {
        return work(
                (node, call) ->
                        handler.apply(node.cluster(), call)
                                .thenApplyAsync(
                                        value -> Answer.json(200, value), node.backend().pool()));
    }

    /** For a handler that needs the node, and takes a while. */
    private Function<Call, CompletableFuture<Answer>> work(
            BiFunction<Running, Call, CompletableFuture<Answer>> handler) {
        return call -> {
            Running node = requireRunning();
            beginWork(call.caller());
            return CompletableFuture.completedFuture(call)
                    .thenComposeAsync(
                            started -> handler.apply(node, started), node.backend().pool())
                    .orTimeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                    .whenComplete((answer, e) -> endWork(call.caller()));
        };
    }

    private synchronized void beginWork(Principal caller) {
        if (atWork.size() == MAX_AT_WORK
                || (authenticates && Collections.frequency(atWork, caller) == MAX_AT_WORK / 2)) {
            throw FlussLiteException.of(
                    ErrorCode.BUSY,
                    "The server is working on %d HTTP requests already. Try again.",
                    atWork.size());
        }
        atWork.add(caller);
    }

    private synchronized void endWork(Principal caller) {
        atWork.remove(caller);
    }
}
