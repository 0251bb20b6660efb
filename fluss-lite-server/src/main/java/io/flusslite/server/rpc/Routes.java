package io.flusslite.server.rpc;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.Api;
import io.flusslite.server.response.Response;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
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

    /** Answers a request that reads a bucket, which it does in its connection's turn. */
    public interface Reader<Q, R> {
        CompletableFuture<Response<R>> read(Q request, ByteBuffer payload, Turns turns);
    }

    private interface Answerer<Q, R> {
        CompletableFuture<Response<R>> handle(Q request, ByteBuffer payload, Origin from);
    }

    private record Route<Q, R>(Api<Q, R> api, Answerer<Q, R> handler, CallStats stats) {
        CompletableFuture<Response<R>> call(Origin from, byte[] message, ByteBuffer payload) {
            long startNanos = System.nanoTime();
            return handle(from, message, payload)
                    .whenComplete(
                            (response, e) ->
                                    stats.record(System.nanoTime() - startNanos, response, e));
        }

        private CompletableFuture<Response<R>> handle(
                Origin from, byte[] message, ByteBuffer payload) {
            try {
                String what = "The request " + api.request().getSimpleName();
                Q request = Json.read(message, api.request(), what);
                return from.session().isPresent()
                        ? from.session()
                                .get()
                                .pass(
                                        api,
                                        request,
                                        from.inquiries(),
                                        allowed -> handler.handle(allowed, payload, from))
                        : handler.handle(request, payload, from);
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
        put(api, (request, payload, from) -> handler.handle(request, payload));
    }

    public <Q, R> void addReader(Api<Q, R> api, Reader<Q, R> reader) {
        put(api, (request, payload, from) -> reader.read(request, payload, from.reads()));
    }

    /** A call to the coordinator, whose one thread the connections take in turns. */
    public <Q, R> void addMetadata(Api<Q, R> api, Function<Q, CompletableFuture<R>> handler) {
        put(
                api,
                (request, payload, from) ->
                        from.metadata().take(() -> handler.apply(request)).thenApply(Response::of));
    }

    /** A question about buckets, which may take a task for each. */
    public <Q, R> void addInquiry(
            Api<Q, R> api, Function<Q, CompletableFuture<Response<R>>> handler) {
        put(api, (request, payload, from) -> from.inquiries().take(() -> handler.apply(request)));
    }

    /** By the calls' ids. */
    public Map<Integer, CallStats> stats() {
        return routes.values().stream()
                .collect(Collectors.toMap(route -> route.api().id(), Route::stats));
    }

    /** Answers a call that this node makes to itself. Never throws. */
    public <Q, R> CompletableFuture<R> call(Api<Q, R> api, Q request) {
        return call(Origin.self(), api.id(), Json.write(request), ByteBuffer.allocate(0))
                .thenApply(response -> api.response().cast(response.message()));
    }

    /** Never throws: any failure is in the future. */
    CompletableFuture<? extends Response<?>> call(
            Origin from, int apiId, byte[] message, ByteBuffer payload) {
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

    private <Q, R> void put(Api<Q, R> api, Answerer<Q, R> handler) {
        routes.put(api.id(), new Route<>(api, handler, new CallStats()));
    }
}
