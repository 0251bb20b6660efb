package io.flusslite.server.http;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.server.access.Principal;
import io.flusslite.server.http.Http.Response;
import io.flusslite.server.node.TestNode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The port, its limits and its guard, with the real routes and no node behind them. */
class HttpPortTest {
    private static final InetSocketAddress ANY_PORT =
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    private static final Site SITE = new Site(List.of("Lite.example:9123"), false);
    private static HttpPort port;

    @BeforeAll
    static void start() throws IOException {
        port = HttpPort.bind(ANY_PORT, SITE, Optional.empty());
    }

    @AfterAll
    static void stop() {
        port.close();
    }

    static Stream<String> routes() {
        return SITE.routes().stream().map(route -> route.method() + " " + route.path());
    }

    @Test
    void theManualListsEveryRouteAndNoOther() throws IOException {
        assertThat(Manual.find("^\\| `([A-Z]+ /[^`]*)`"))
                .containsExactlyInAnyOrderElementsOf(routes().toList());
    }

    @ParameterizedTest
    @MethodSource("routes")
    void noRouteServesAPageFromElsewhere(String route) {
        String request = route.replace("{name}", "main.js").replace("{id}", "1");
        String intent = "X-Requested-By: test";
        Response own = call(request, "Host: localhost:1", "Origin: http://localhost:1", intent);

        assertThat(own.status()).isIn(200, 503);
        assertThat(own.headers())
                .containsEntry("X-Content-Type-Options", "nosniff")
                .containsEntry("X-Frame-Options", "DENY")
                .doesNotContainKey("Access-Control-Allow-Origin");
        assertThat(own.headers().get("Content-Security-Policy"))
                .contains("default-src 'none'")
                .doesNotContain("unsafe");
        assertThat(
                        call(request, "Host: other.example", "Origin: http://other.example", intent)
                                .body())
                .contains("http.allowed-hosts");
        for (String origin : List.of("http://other.example", "http://localhost:2", "null")) {
            assertThat(call(request, "Host: localhost:1", "Origin: " + origin, intent).status())
                    .isEqualTo(403);
        }
        assertThat(call(request).status())
                .as("without the header")
                .isEqualTo(route.startsWith("GET") ? own.status() : 403);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            GET /                     | Host: 127.0.0.1:9124          | 200 | <title>
            GET /                     | Host: [::1]:9124              | 200 | <title>
            GET /                     | Host: LITE.example            | 200 | <title>
            GET /                     | Host: localhost.other.example | 403 | localhost.other.example
            GET /                     | Host: 127.0.0.1.other.example | 403 | http.allowed-hosts
            GET /health/live          | Accept: */*                   | 200 | live
            GET /health/ready         | Accept: */*                   | 503 | starting
            GET /api/v1/tables        | Accept: */*                   | 503 | The server is starting.
            GET /health               | Accept: */*                   | 404 | /health/ready
            GET /assets/none.js       | Accept: */*                   | 404 | no such path
            GET /assets/../Site.class | Accept: */*                   | 404 | no such path
            GET /assets/..%2FSite.js  | Accept: */*                   | 404 | no such path
            GET /?search=%            | Accept: */*                   | 400 | percent sign
            OPTIONS /api/v1/leases    | Accept: */*                   | 405 | GET or DELETE
            POST /                    | Content-Length: 9000000000    | 413 | No route takes a body
            POST /                    | Transfer-Encoding: chunked    | 413 | No route takes a body
            GET /                     | Content-Length: some          | 400 | speaks HTTP
            """)
    void answers(String request, String header, int status, String words) {
        Response response = call(request, header);

        assertThat(response.body()).contains(words);
        assertThat(response.status()).isEqualTo(status);
    }

    @Test
    void aLongLineOrHeaderIsRefused() {
        assertThat(call("GET /" + "a".repeat(8 << 10)).status()).isEqualTo(431);
        assertThat(call("GET /", "Cookie: " + "a".repeat(32 << 10)).status()).isEqualTo(431);
    }

    @Test
    void aConnectionServesOneRequestAfterAnotherUntilItsClientPipelines() throws IOException {
        try (Http http = new Http(port.address())) {
            assertThat(http.request("HEAD /").receiveHead().status()).isEqualTo(200);
            assertThat(http.request("GET /health/live").receive().body()).isEqualTo("live\n");
            assertThat(http.send("GET /health/live HTTP/1.1\r\n\r\n".repeat(2)).receive().headers())
                    .containsEntry("Connection", "close");
            assertThat(http.isClosed()).isTrue();
        }
    }

    @Test
    void aStoppingServerIsLiveButNotReady() throws IOException {
        Site site = new Site(List.of(), false);
        try (HttpPort own = HttpPort.bind(ANY_PORT, site, Optional.empty())) {
            site.onStopping();

            assertThat(Http.call(own.address(), "GET /health/live").status()).isEqualTo(200);
            assertThat(Http.call(own.address(), "GET /health/ready"))
                    .extracting(Response::status, Response::body)
                    .containsExactly(503, "stopping\n");
        }
    }

    @Test
    void aClientThatStallsIsCutOff() throws IOException {
        try (HttpPort own =
                        HttpPort.bind(
                                ANY_PORT,
                                SITE.router(),
                                new Clients.Limits(8, Duration.ofMillis(100), 1),
                                Optional.empty());
                Http silent = new Http(own.address());
                Http halfway = new Http(own.address()).send("GET / HT")) {
            assertThat(silent.isClosed()).isTrue();
            assertThat(halfway.isClosed()).isTrue();
        }
    }

    @Test
    void theQuietestConnectionMakesRoomForANewOne() throws IOException {
        try (HttpPort own =
                        HttpPort.bind(
                                ANY_PORT,
                                SITE.router(),
                                new Clients.Limits(2, Duration.ofHours(1), 1),
                                Optional.empty());
                Http first = new Http(own.address());
                Http second = new Http(own.address())) {
            second.request("GET /").receive();
            first.request("GET /").receive();

            assertThat(Http.call(own.address(), "GET /").status()).isEqualTo(200);
            assertThat(second.isClosed()).isTrue();
            assertThat(first.request("GET /").receive().status()).isEqualTo(200);
        }
    }

    @Test
    void aClientThatDoesNotReadHoldsBoundedMemoryAndStopsNoProbe() throws IOException {
        Answer large = Answer.of(200, "text/plain", new byte[32 << 20]);
        Router router =
                new Router(
                        new Guard(List.of()),
                        call -> completedFuture(Principal.TRUSTED),
                        List.of(
                                new Route(
                                        "GET",
                                        "/large",
                                        Route.Admits.ANYONE,
                                        call -> completedFuture(large)),
                                new Route(
                                        "GET",
                                        "/small",
                                        Route.Admits.ANYONE,
                                        call -> completedFuture(Answer.text(200, "ok")))));
        try (HttpPort own =
                HttpPort.bind(
                        ANY_PORT,
                        router,
                        new Clients.Limits(8, Duration.ofHours(1), 1 << 20),
                        Optional.empty())) {
            try (Http stalled = new Http(own.address())) {
                assertThat(stalled.request("GET /large").receiveHead().status()).isEqualTo(200);

                assertThat(Http.call(own.address(), "GET /small").status()).isEqualTo(200);
                assertThat(Http.call(own.address(), "GET /large").body()).contains("BUSY");
            }
            TestNode.eventually(
                    () ->
                            assertThat(Http.call(own.address(), "GET /large").status())
                                    .isEqualTo(200));
        }
    }

    private static Response call(String request, String... headers) {
        return Http.call(port.address(), request, headers);
    }
}
