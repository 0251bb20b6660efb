package io.flusslite.e2e;

import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.Wire;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;

/** Stands between clients and a server, on loopback, and loses or holds back what it is told to. */
public final class TcpProxy implements AutoCloseable {
    private final String serverHost;
    private final int serverPort;
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final Map<Integer, CompletableFuture<Void>> losses = new ConcurrentHashMap<>();
    private final Map<Integer, Integer> requestCounts = new ConcurrentHashMap<>();
    private final AtomicLong replyBytes = new AtomicLong();
    private volatile CompletableFuture<Void> repliesMayPass =
            CompletableFuture.completedFuture(null);

    private interface Pump {
        void run() throws IOException;
    }

    /** Looks at a frame before it is passed on, and says whether the connection goes on. */
    private interface Checkpoint {
        boolean admits(Wire frame);
    }

    /** A proxy for the server at {@code host:port}. */
    public TcpProxy(String server) throws IOException {
        serverHost = server.substring(0, server.lastIndexOf(':'));
        serverPort = Integer.parseInt(server.substring(server.lastIndexOf(':') + 1));
        start(this::acceptAll);
    }

    public String bootstrapServers() {
        return listener.getInetAddress().getHostAddress() + ":" + listener.getLocalPort();
    }

    /**
     * Lets the server carry out the next such call, and cuts the connection in place of its reply.
     * The result completes when that has happened.
     */
    public CompletableFuture<Void> loseNextReply(Api<?, ?> api) {
        return losses.computeIfAbsent(api.id(), id -> new CompletableFuture<>());
    }

    /** Keeps all replies back until {@link #releaseReplies}. Requests still pass. */
    public void holdReplies() {
        repliesMayPass = new CompletableFuture<>();
    }

    public void releaseReplies() {
        repliesMayPass.complete(null);
    }

    /** How many such requests have come, repeats included. */
    public int requests(Api<?, ?> api) {
        return requestCounts.getOrDefault(api.id(), 0);
    }

    /** The size of all payloads that the server has sent. */
    public long replyBytes() {
        return replyBytes.get();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
        releaseReplies();
    }

    private void acceptAll() throws IOException {
        while (true) {
            Socket client = listener.accept();
            sockets.add(client);
            start(() -> serve(client));
        }
    }

    private void serve(Socket client) throws IOException {
        Map<Integer, CompletableFuture<Void>> doomed = new ConcurrentHashMap<>();
        Checkpoint requests =
                frame -> {
                    requestCounts.merge(frame.code(), 1, Integer::sum);
                    doomed.computeIfAbsent(frame.requestId(), id -> losses.remove(frame.code()));
                    return true;
                };
        Checkpoint replies =
                frame -> {
                    repliesMayPass.join();
                    replyBytes.addAndGet(frame.payloadBytes());
                    CompletableFuture<Void> loss = doomed.get(frame.requestId());
                    if (loss != null) {
                        loss.complete(null);
                    }
                    return loss == null;
                };
        try (client;
                Socket server = new Socket(serverHost, serverPort)) {
            start(() -> forward(client, server, requests));
            forward(server, client, replies);
        }
    }

    private static void forward(Socket from, Socket to, Checkpoint checkpoint) throws IOException {
        try (from;
                to) {
            to.setTcpNoDelay(true);
            DataInputStream in = new DataInputStream(from.getInputStream());
            to.getOutputStream().write(in.readNBytes(Wire.GREETING_BYTES));
            byte[] prefix = new byte[Wire.PREFIX_BYTES];
            while (true) {
                in.readFully(prefix);
                Wire frame = Wire.readPrefix(ByteBuffer.wrap(prefix));
                byte[] body = in.readNBytes(frame.messageBytes() + frame.payloadBytes());
                if (!checkpoint.admits(frame)) {
                    return;
                }
                to.getOutputStream().write(prefix);
                to.getOutputStream().write(body);
            }
        }
    }

    private static void start(Pump pump) {
        Thread thread =
                new Thread(
                        () -> {
                            try {
                                pump.run();
                            } catch (IOException closed) {
                                // A closed socket is how every pump ends.
                            }
                        },
                        "tcp-proxy");
        thread.setDaemon(true);
        thread.start();
    }
}
