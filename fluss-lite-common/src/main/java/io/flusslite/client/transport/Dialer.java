package io.flusslite.client.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.Wire;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.time.Duration;

/** Connects to one address and exchanges greetings, or says what is wrong there. */
record Dialer(ServerAddress address, Duration timeout, Caller caller) {
    /** Closing the socket ends the wait. */
    void dial(Socket socket) {
        int timeoutMillis = (int) Math.min(Integer.MAX_VALUE, 1 + timeout.toMillis());
        connect(socket, timeoutMillis);
        greet(socket, timeoutMillis);
    }

    private void connect(Socket socket, int timeoutMillis) {
        try {
            socket.setTcpNoDelay(true);
            socket.connect(new InetSocketAddress(address.host(), address.port()), timeoutMillis);
        } catch (UnknownHostException e) {
            throw unavailable("names an unknown host");
        } catch (ConnectException e) {
            throw unavailable("refused the connection");
        } catch (IOException e) {
            throw unavailable("cannot be reached (" + e.getMessage() + ")");
        }
    }

    private void greet(Socket socket, int timeoutMillis) {
        byte[] greeting = new byte[Wire.GREETING_BYTES];
        try {
            socket.setSoTimeout(timeoutMillis);
            socket.getOutputStream().write(Wire.greeting());
            new DataInputStream(socket.getInputStream()).readFully(greeting);
            socket.setSoTimeout(0);
        } catch (SocketTimeoutException e) {
            throw unavailable(
                    "accepted the connection but stayed silent: it is a server that is starting or"
                            + " stalled, or another kind of port, such as the HTTP one");
        } catch (IOException e) {
            throw unavailable(
                    "closed the connection without a greeting: it is a server that is stopping, or"
                            + " another kind of port");
        }
        if (Wire.readGreeting(ByteBuffer.wrap(greeting)).isEmpty()) {
            boolean http = new String(greeting, UTF_8).startsWith("HTTP/");
            throw FlussLiteException.of(
                    ErrorCode.INCOMPATIBLE,
                    "%s %s. %s",
                    address,
                    http
                            ? "speaks HTTP, not the fluss-lite protocol"
                            : "does not speak the fluss-lite protocol",
                    caller.addressAdvice);
        }
    }

    private FlussLiteException unavailable(String reason) {
        return FlussLiteException.of(ErrorCode.UNAVAILABLE, "%s %s.", address, reason);
    }
}
