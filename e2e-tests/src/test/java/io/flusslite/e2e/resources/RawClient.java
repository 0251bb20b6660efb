package io.flusslite.e2e.resources;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.UserMessages;
import io.flusslite.common.protocol.Wire;
import io.flusslite.e2e.Testbed;
import io.flusslite.testkit.ServerProcess;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;

/** A connection to a test's own server that keeps none of the client's rules. */
final class RawClient implements AutoCloseable {
    private final Socket socket;
    private final DataInputStream in;

    /** It says nothing yet. */
    RawClient(ServerProcess server) throws IOException {
        String address = server.bootstrapServers();
        socket =
                new Socket(
                        InetAddress.getLoopbackAddress(),
                        Integer.parseInt(address.substring(address.lastIndexOf(':') + 1)));
        socket.setSoTimeout((int) Testbed.PATIENCE.toMillis());
        socket.setTcpNoDelay(true);
        in = new DataInputStream(socket.getInputStream());
    }

    RawClient logIn(String user, String password) throws IOException {
        send(Wire.greeting());
        assertThat(in.readNBytes(Wire.GREETING_BYTES)).isEqualTo(Wire.greeting());
        assertThat(call(Api.LOGIN, new UserMessages.Login(user, password))).isEqualTo("{}");
        return this;
    }

    static byte[] frame(Api<?, ?> api, byte[] message, byte[] payload) {
        return ByteBuffer.allocate(Wire.PREFIX_BYTES + message.length + payload.length)
                .put(new Wire(1, api.id(), message.length, payload.length).prefix())
                .put(message)
                .put(payload)
                .array();
    }

    static <Q> byte[] frame(Api<Q, ?> api, Q request) {
        return frame(api, Json.write(request), new byte[0]);
    }

    void send(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
    }

    /** Sends until it is done, or the server has hung up. */
    void flood(byte[] bytes, long times) throws IOException {
        try {
            for (long i = 0; i < times; i++) {
                send(bytes);
            }
        } catch (SocketException hungUp) {
            close();
        }
    }

    <Q> String call(Api<Q, ?> api, Q request) throws IOException {
        return call(frame(api, request));
    }

    String callWithJson(Api<?, ?> api, String json) throws IOException {
        return call(frame(api, json.getBytes(UTF_8), new byte[0]));
    }

    String call(byte[] frame) throws IOException {
        send(frame);
        return answer();
    }

    /** The next response's message. */
    String answer() throws IOException {
        byte[] prefix = new byte[Wire.PREFIX_BYTES];
        in.readFully(prefix);
        Wire frame = Wire.readPrefix(ByteBuffer.wrap(prefix));
        String message = new String(in.readNBytes(frame.messageBytes()), UTF_8);
        in.skipNBytes(frame.payloadBytes());
        return message;
    }

    /** Waits for the server to hang up, with nothing more to say. */
    void assertEnds() throws IOException {
        assertThat(in.read()).isEqualTo(-1);
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
