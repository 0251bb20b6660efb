package io.flusslite.client.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.Failure;
import io.flusslite.common.protocol.Wire;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** A port on loopback at which the test itself plays the server, one step at a time. */
final class ScriptedPeer implements AutoCloseable {
    private static final int PATIENCE_MILLIS = 30_000;

    /** A request that has arrived. */
    record Received(int id, String message, byte[] payload) {}

    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final List<Socket> accepted = new ArrayList<>();

    ScriptedPeer() throws IOException {
        listener.setSoTimeout(PATIENCE_MILLIS);
    }

    ServerAddress address() {
        return new ServerAddress(
                listener.getInetAddress().getHostAddress(), listener.getLocalPort());
    }

    /** Takes the next connection, reads its greeting, and answers with {@code greeting}. */
    void accept(byte[] greeting) throws IOException {
        accepted.add(listener.accept());
        current().setSoTimeout(PATIENCE_MILLIS);
        assertThat(read(Wire.GREETING_BYTES)).isEqualTo(Wire.greeting());
        write(greeting);
    }

    /** The next request. Those that ask who leads are refused on the way, which is no news. */
    Received receive() throws IOException {
        while (true) {
            Wire wire = Wire.readPrefix(ByteBuffer.wrap(read(Wire.PREFIX_BYTES)));
            String message = new String(read(wire.messageBytes()), UTF_8);
            Received request = new Received(wire.requestId(), message, read(wire.payloadBytes()));
            if (wire.code() != Api.FIND_LEADERS.id()) {
                return request;
            }
            answer(request, new Failure(ErrorCode.UNSUPPORTED, "Not in the script."));
        }
    }

    void answer(Received request, Object message) throws IOException {
        byte[] json = Json.write(message);
        int status = message instanceof Failure ? Wire.FAILED : Wire.OK;
        write(new Wire(request.id(), status, json.length, 0).prefix());
        write(json);
    }

    void write(byte[] bytes) throws IOException {
        current().getOutputStream().write(bytes);
    }

    void hangUp() throws IOException {
        current().close();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : accepted) {
            socket.close();
        }
    }

    private byte[] read(int length) throws IOException {
        return current().getInputStream().readNBytes(length);
    }

    private Socket current() {
        return accepted.get(accepted.size() - 1);
    }
}
