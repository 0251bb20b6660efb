package io.flusslite.server.rpc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.CatalogMessages.ListTables;
import io.flusslite.common.protocol.CatalogMessages.Tables;
import io.flusslite.common.protocol.Wire;
import io.flusslite.server.gate.Gate;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RpcServerTest {
    private static final byte[] NOTHING = "{}".getBytes(UTF_8);

    private static RpcServer server;

    @BeforeAll
    static void start() throws IOException {
        Routes routes = new Routes();
        routes.add(
                Api.LIST_TABLES,
                call -> CompletableFuture.completedFuture(new Tables(List.of(call.database()))));
        server =
                RpcServer.bind(
                        new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                        routes,
                        Optional.empty(),
                        new ConnectionLimits(100, 100, Duration.ofMinutes(2)));
        server.serve(new Gate(Optional.empty(), null, null));
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void aBadRequestFailsAloneAndTheConnectionGoesOn() throws IOException {
        try (Socket socket = greet()) {
            assertThat(call(socket, 999, NOTHING))
                    .contains("UNSUPPORTED", "does not know call 999");
            assertThat(call(socket, Api.LIST_TABLES.id(), NOTHING))
                    .contains("CORRUPT", "ListTables", "database");
            assertThat(call(socket, Api.LIST_TABLES.id(), new byte[0])).contains("CORRUPT");
            assertThat(call(socket, Api.LIST_TABLES.id(), Json.write(new ListTables("db"))))
                    .isEqualTo("{\"names\":[\"db\"]}");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 0, Integer.MIN_VALUE})
    void anImpossibleLengthEndsTheConnection(int length) throws IOException {
        try (Socket socket = greet()) {
            socket.getOutputStream()
                    .write(ByteBuffer.allocate(Wire.PREFIX_BYTES).putInt(length).array());

            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .contains("CORRUPT", "impossible lengths");
        }
    }

    @Test
    void aStrangerIsToldWhatThisPortIs() throws IOException {
        try (Socket socket = connect()) {
            socket.getOutputStream().write("GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8));

            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .contains("This port speaks the fluss-lite protocol");
        }
    }

    private static Socket connect() throws IOException {
        Socket socket = new Socket(server.address().getAddress(), server.address().getPort());
        socket.setSoTimeout(60_000);
        socket.setTcpNoDelay(true);
        return socket;
    }

    private static Socket greet() throws IOException {
        Socket socket = connect();
        socket.getOutputStream().write(Wire.greeting());
        assertThat(socket.getInputStream().readNBytes(Wire.GREETING_BYTES))
                .isEqualTo(Wire.greeting());
        return socket;
    }

    /** Sends a byte at a time, so that frames arrive in pieces. */
    private static String call(Socket socket, int api, byte[] message) throws IOException {
        for (byte[] part : List.of(new Wire(7, api, message.length, 0).prefix(), message)) {
            for (byte b : part) {
                socket.getOutputStream().write(b);
            }
        }
        Wire frame =
                Wire.readPrefix(
                        ByteBuffer.wrap(socket.getInputStream().readNBytes(Wire.PREFIX_BYTES)));
        assertThat(frame.requestId()).isEqualTo(7);
        return new String(socket.getInputStream().readNBytes(frame.messageBytes()), UTF_8);
    }
}
