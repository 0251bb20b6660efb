package io.flusslite.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.flusslite.common.error.FlussLiteException;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Serves {@code GET /health} and {@code GET /metrics}, one request at a time. */
public final class HttpPort implements Closeable {
    private static final int BACKLOG = 64;

    private final HttpServer server;
    private @Nullable Metrics metrics;

    private HttpPort(HttpServer server) {
        this.server = server;
    }

    public static HttpPort bind(InetSocketAddress address) throws IOException {
        // Seconds. Without them, a client that stalls would hold the one thread for ever.
        System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "10");
        System.getProperties().putIfAbsent("sun.net.httpserver.maxRspTime", "30");
        return new HttpPort(HttpServer.create(address, BACKLOG));
    }

    /** The metrics are made for the first request, as their classes are slow to load. */
    public void serve(Supplier<Metrics> newMetrics) {
        server.createContext("/", exchange -> handle(exchange, newMetrics));
        server.start();
    }

    public InetSocketAddress address() {
        return server.getAddress();
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void handle(HttpExchange exchange, Supplier<Metrics> newMetrics) throws IOException {
        try (exchange) {
            String path = exchange.getRequestURI().getPath();
            if (!exchange.getRequestMethod().equals("GET")) {
                exchange.getResponseHeaders().set("Allow", "GET");
                exchange.sendResponseHeaders(405, -1);
            } else if ("/health".equals(path)) {
                respond(exchange, 200, "ready\n");
            } else if ("/metrics".equals(path)) {
                respondWithMetrics(exchange, newMetrics);
            } else {
                respond(exchange, 404, "This is fluss-lite. It serves /health and /metrics.\n");
            }
        }
    }

    private void respondWithMetrics(HttpExchange exchange, Supplier<Metrics> newMetrics)
            throws IOException {
        try {
            if (metrics == null) {
                metrics = newMetrics.get();
            }
            respond(exchange, 200, metrics.scrape());
        } catch (CompletionException e) {
            respond(exchange, 503, FlussLiteException.from(e).getMessage() + "\n");
        }
    }

    private static void respond(HttpExchange exchange, int status, String text) throws IOException {
        byte[] body = text.getBytes(UTF_8);
        exchange.getResponseHeaders()
                .set("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
        exchange.getResponseHeaders().set("X-Content-Type-Options", "nosniff");
        exchange.sendResponseHeaders(status, body.length);
        exchange.getResponseBody().write(body);
    }
}
