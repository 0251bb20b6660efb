package io.flusslite.client.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.Failure;
import io.flusslite.common.protocol.UserMessages;
import io.flusslite.common.protocol.Wire;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/** Connects to one address, exchanges greetings and logs in, or says what is wrong there. */
record Dialer(ServerAddress address, Duration timeout, Caller caller, Security security) {
    /** The server may have other passwords to hash first. */
    private static final int MIN_LOGIN_MILLIS = 20_000;

    private static final int MAX_LOGIN_ANSWER_BYTES = 4 << 10;

    /**
     * Returns the socket to talk through. Closing the given one ends the wait, and later the talk.
     */
    Socket dial(Socket socket) {
        int timeoutMillis = (int) Math.min(Integer.MAX_VALUE, 1 + timeout.toMillis());
        connect(socket, timeoutMillis);
        try {
            socket.setSoTimeout(timeoutMillis);
            Socket link =
                    security.tls().isPresent()
                            ? security.tls().get().secure(socket, address, caller)
                            : socket;
            greet(link);
            if (security.login().isPresent()) {
                socket.setSoTimeout(Math.max(timeoutMillis, MIN_LOGIN_MILLIS));
                logIn(link, security.login().get());
            }
            socket.setSoTimeout(0);
            return link;
        } catch (SocketTimeoutException e) {
            throw unavailable(
                    "accepted the connection but stayed silent: it is a server that is starting or stalled, or another kind of port, such as the HTTP one");
        } catch (IOException e) {
            throw unavailable(
                    "closed the connection without a greeting: it is a server that is stopping, or another kind of port");
        }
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

    private void logIn(Socket link, UserMessages.Login login) throws IOException {
        Frame request = Frame.of(Api.LOGIN, login, List.of());
        request.writeTo(new BufferedOutputStream(link.getOutputStream()), request.wire(0));
        DataInputStream in = new DataInputStream(link.getInputStream());
        byte[] prefix = new byte[Wire.PREFIX_BYTES];
        in.readFully(prefix);
        Wire answer = Wire.readPrefix(ByteBuffer.wrap(prefix));
        byte[] message = new byte[Math.min(answer.messageBytes(), MAX_LOGIN_ANSWER_BYTES)];
        in.readFully(message);
        if (answer.code() != Wire.OK) {
            throw Json.read(message, Failure.class, "The answer to a login")
                    .toException()
                    .during("Cannot log in at " + address);
        }
    }

    private void greet(Socket link) throws IOException {
        byte[] greeting = new byte[Wire.GREETING_BYTES];
        link.getOutputStream().write(Wire.greeting());
        new DataInputStream(link.getInputStream()).readFully(greeting);
        if (Arrays.equals(greeting, Wire.needsTls())) {
            throw FlussLiteException.of(
                    ErrorCode.UNAUTHENTICATED, "%s takes only TLS. %s", address, caller.tlsAdvice);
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
