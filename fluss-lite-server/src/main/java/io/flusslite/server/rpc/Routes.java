package io.flusslite.server.rpc;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.Api;
import io.flusslite.server.response.Response;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Which handler answers which call. A handler is called on a network thread: it must not block. */
public final class Routes {
    /** Calls from this id on are made by other nodes. */
    public static final int FIRST_PEER_API = 100;

    /** Answers a request that has a payload, or whose response has one. */
    public interface Handler<Q, R> {
        CompletableFuture<Response<R>> handle(Q request, ByteBuffer payload);
    }

    private record Route<Q, R>(Api<Q, R> api, Handler<Q, R> handler, CallStats stats) {
        CompletableFuture<Response<R>> call(
                Optional<Session> from, byte[] message, ByteBuffer payload) {
            long startNanos = System.nanoTime();
            return handle(from, message, payload)
                    .whenComplete(
                            (response, e) ->
                                    stats.record(System.nanoTime() - startNanos, response, e));
        }

        private CompletableFuture<Response<R>> handle(
                Optional<Session> from, byte[] message, ByteBuffer payload) {
            try {
                String what = "The request " + api.request().getSimpleName();
                Q request = Json.read(message, api.request(), what);
                return from.isPresent()
                        ? from.get().pass(api, request, allowed -> handler.handle(allowed, payload))
                        : handler.handle(request, payload);
            } catch (RuntimeException e) {
                return CompletableFuture.failedFuture(e);
            }
        }
    }

    private final Map<Integer, Route<?, ?>> routes = new HashMap<>();

    public <Q, R> void add(Api<Q, R> api, Function<Q, CompletableFuture<R>> handler) {
        addWithPayload(api, (request, payload) -> handler.apply(request).thenApply(Response::of));
    }

    public <Q, R> void addWithPayload(Api<Q, R> api, Handler<Q, R> handler) {
        routes.put(api.id(), new Route<>(api, handler, new CallStats()));
    }

    /** By the calls' ids. */
    public Map<Integer, CallStats> stats() {
        return routes.values().stream()
                .collect(Collectors.toMap(route -> route.api().id(), Route::stats));
    }

    /** Answers a call that this node makes to itself. Never throws. */
    public <Q, R> CompletableFuture<R> call(Api<Q, R> api, Q request) {
        return call(Optional.empty(), api.id(), Json.write(request), ByteBuffer.allocate(0))
                .thenApply(response -> api.response().cast(response.message()));
    }

    /** Never throws: any failure is in the future. Only the node itself calls with no session. */
    CompletableFuture<? extends Response<?>> call(
            Optional<Session> from, int apiId, byte[] message, ByteBuffer payload) {
        Route<?, ?> route = routes.get(apiId);
        if (route == null) {
            return CompletableFuture.failedFuture(
                    FlussLiteException.of(
                            ErrorCode.UNSUPPORTED,
                            "This server does not know call %d. Upgrade it to the client's version.",
                            apiId));
        }
        return route.call(from, message, payload);
    }
}
