package io.flusslite.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.flusslite.common.json.Json;
import io.flusslite.server.node.TestNode;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.URLEncoder;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** An HTTP connection that sends exactly what it is told to, which the JDK's client would not. */
final class Http implements AutoCloseable {
    record Response(int status, Map<String, String> headers, String body) {
        JsonNode json() {
            return Json.read(body.getBytes(UTF_8), JsonNode.class, body);
        }
    }

    private final Socket socket = new Socket();
    private final InputStream in;

    Http(InetSocketAddress address) throws IOException {
        socket.setReceiveBufferSize(64 << 10);
        socket.connect(address);
        socket.setSoTimeout((int) TestNode.PATIENCE.toMillis());
        in = new BufferedInputStream(socket.getInputStream());
    }

    /** One request, such as {@code GET /}, on a connection of its own. */
    static Response call(InetSocketAddress address, String request, String... headers) {
        try (Http http = new Http(address)) {
            return http.request(request, headers).receive();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String encode(String text) {
        return URLEncoder.encode(text, UTF_8);
    }

    Http request(String request, String... headers) throws IOException {
        return send(
                request
                        + " HTTP/1.1\r\n"
                        + Stream.of(headers).map(header -> header + "\r\n").collect(joining())
                        + "\r\n");
    }

    Http send(String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(UTF_8));
        return this;
    }

    Response receive() throws IOException {
        Response head = receiveHead();
        byte[] body = in.readNBytes(Integer.parseInt(head.headers().get("Content-Length")));
        return new Response(head.status(), head.headers(), new String(body, UTF_8));
    }

    Response receiveHead() throws IOException {
        int status = Integer.parseInt(line().split(" ")[1]);
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (String line = line(); !line.isEmpty(); line = line()) {
            headers.put(line.split(": ", 2)[0], line.split(": ", 2)[1]);
        }
        return new Response(status, headers, "");
    }

    /** Waits for the server to send more or to hang up, and says whether it hung up. */
    boolean isClosed() throws IOException {
        try {
            return in.read() < 0;
        } catch (SocketException reset) {
            return true;
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private String line() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw new EOFException(line.toString());
            }
            line.append((char) next);
        }
        return line.toString().strip();
    }
}
