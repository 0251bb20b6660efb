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
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Finds a server among the bootstrap addresses, and says what is wrong with those that fail. */
final class Dialer {
    private final List<ServerAddress> addresses;
    private final int timeoutMillis;
    private volatile boolean hasReachedServer;

    /** A socket over which greetings have been exchanged. */
    record Link(ServerAddress address, Socket socket) {}

    Dialer(List<ServerAddress> addresses, Timeouts timeouts) {
        this.addresses = List.copyOf(addresses);
        long allMillis = Math.min(timeouts.connect().toMillis(), timeouts.request().toMillis());
        timeoutMillis = (int) Math.min(Integer.MAX_VALUE, 1 + allMillis / addresses.size());
    }

    boolean hasReachedServer() {
        return hasReachedServer;
    }

    /** Tries each address in turn. Closing a socket from {@code sockets} ends the wait on it. */
    Link dial(Supplier<Socket> sockets) throws IOException {
        List<FlussLiteException> failures = new ArrayList<>();
        for (ServerAddress address : addresses) {
            Socket socket = sockets.get();
            try {
                connect(socket, address);
                greet(socket, address);
                hasReachedServer = true;
                return new Link(address, socket);
            } catch (FlussLiteException e) {
                failures.add(e);
                socket.close();
            }
        }
        boolean mayRecover = failures.stream().anyMatch(failure -> failure.code().isRetriable());
        throw new FlussLiteException(
                mayRecover ? ErrorCode.UNAVAILABLE : ErrorCode.INCOMPATIBLE,
                failures.stream().map(Throwable::getMessage).collect(Collectors.joining(" ")));
    }

    private void connect(Socket socket, ServerAddress address) {
        try {
            socket.setTcpNoDelay(true);
            socket.connect(new InetSocketAddress(address.host(), address.port()), timeoutMillis);
        } catch (UnknownHostException e) {
            throw unavailable(address, "names an unknown host");
        } catch (ConnectException e) {
            throw unavailable(address, "refused the connection");
        } catch (IOException e) {
            throw unavailable(address, "cannot be reached (" + e.getMessage() + ")");
        }
    }

    private void greet(Socket socket, ServerAddress address) {
        byte[] greeting = new byte[Wire.GREETING_BYTES];
        try {
            socket.setSoTimeout(timeoutMillis);
            socket.getOutputStream().write(Wire.greeting());
            new DataInputStream(socket.getInputStream()).readFully(greeting);
            socket.setSoTimeout(0);
        } catch (SocketTimeoutException e) {
            throw unavailable(
                    address,
                    "accepted the connection but stayed silent: it is a server that is starting or"
                            + " stalled, or another kind of port, such as the HTTP one");
        } catch (IOException e) {
            throw unavailable(
                    address,
                    "closed the connection without a greeting: it is a server that is stopping, or"
                            + " another kind of port");
        }
        if (Wire.readGreeting(ByteBuffer.wrap(greeting)).isEmpty()) {
            boolean http = new String(greeting, UTF_8).startsWith("HTTP/");
            throw FlussLiteException.of(
                    ErrorCode.INCOMPATIBLE,
                    "%s %s. Set 'bootstrap.servers' to the address that the server prints first"
                            + " when it is ready (port %d by default).",
                    address,
                    http
                            ? "speaks HTTP, not the fluss-lite protocol"
                            : "does not speak the fluss-lite protocol",
                    Wire.DEFAULT_PORT);
        }
    }

    private static FlussLiteException unavailable(ServerAddress address, String reason) {
        return FlussLiteException.of(ErrorCode.UNAVAILABLE, "%s %s.", address, reason);
    }
}
