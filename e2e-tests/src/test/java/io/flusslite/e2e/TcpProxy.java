package io.flusslite.e2e;

import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.Wire;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** Stands between clients and a server, on loopback, and loses or holds back what it is told to. */
public final class TcpProxy implements AutoCloseable {
    /** How a link fails. */
    public enum Cut {
        /** Every connection is reset, and so is each new one. */
        RESET,
        /**
         * Nothing passes, not even a close. As with TCP, what was sent arrives after the healing.
         */
        SILENT
    }

    private static final int CHUNK_BYTES = 16 << 10;

    private final Supplier<String> server;
    private final boolean readsFrames;
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final Map<Integer, CompletableFuture<Void>> losses = new ConcurrentHashMap<>();
    private final Map<Integer, Integer> requestCounts = new ConcurrentHashMap<>();
    private final AtomicLong replyBytes = new AtomicLong();
    private volatile CompletableFuture<Void> repliesMayPass =
            CompletableFuture.completedFuture(null);

    private volatile CompletableFuture<Void> silenceEnds = CompletableFuture.completedFuture(null);
    private volatile boolean resetting;
    private final AtomicLong obstructions = new AtomicLong();

    private interface Pump {
        void run() throws IOException;
    }

    /** Looks at a frame before it is passed on, and says whether the connection goes on. */
    private interface Checkpoint {
        boolean admits(Wire frame);
    }

    /** A proxy for the server at {@code host:port}. */
    public TcpProxy(String server) throws IOException {
        this(() -> server, true);
    }

    private TcpProxy(Supplier<String> server, boolean readsFrames) throws IOException {
        this.server = server;
        this.readsFrames = readsFrames;
        start(this::acceptAll);
    }

    /** For a server that must be told the proxy's address. Until it has its own, that is null. */
    public static TcpProxy aheadOf(Supplier<String> server) throws IOException {
        return new TcpProxy(server, true);
    }

    /** For a server of another protocol, whose link can only be cut. */
    public static TcpProxy ofBytes(String server) throws IOException {
        return new TcpProxy(() -> server, false);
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

    /** Cuts the link until {@link #heal}. */
    public void cut(Cut how) {
        if (how == Cut.SILENT) {
            if (silenceEnds.isDone()) {
                silenceEnds = new CompletableFuture<>();
            }
        } else {
            resetting = true;
            sockets.forEach(this::reset);
        }
    }

    public void heal() {
        resetting = false;
        silenceEnds.complete(null);
    }

    /** How often a cut has reset a connection, or held one up. */
    public long obstructions() {
        return obstructions.get();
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
        heal();
    }

    private void acceptAll() throws IOException {
        while (true) {
            Socket client = listener.accept();
            sockets.add(client);
            if (resetting) {
                reset(client);
            }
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
                Socket target = new Socket()) {
            awaitPassage();
            String address = server.get();
            if (address == null || client.isClosed()) {
                return;
            }
            int colon = address.lastIndexOf(':');
            target.connect(
                    new InetSocketAddress(
                            address.substring(0, colon),
                            Integer.parseInt(address.substring(colon + 1))));
            start(() -> forward(client, target, requests));
            forward(target, client, replies);
        } finally {
            sockets.remove(client);
        }
    }

    private void forward(Socket from, Socket to, Checkpoint checkpoint) throws IOException {
        try (from;
                to) {
            try {
                to.setTcpNoDelay(true);
                if (readsFrames) {
                    forwardFrames(
                            new DataInputStream(from.getInputStream()),
                            to.getOutputStream(),
                            checkpoint);
                } else {
                    forwardBytes(from.getInputStream(), to.getOutputStream());
                }
            } finally {
                awaitPassage();
            }
        }
    }

    private void forwardFrames(DataInputStream in, OutputStream out, Checkpoint checkpoint)
            throws IOException {
        byte[] greeting = in.readNBytes(Wire.GREETING_BYTES);
        awaitPassage();
        out.write(greeting);
        byte[] prefix = new byte[Wire.PREFIX_BYTES];
        while (true) {
            in.readFully(prefix);
            Wire frame = Wire.readPrefix(ByteBuffer.wrap(prefix));
            byte[] whole =
                    Arrays.copyOf(
                            prefix, prefix.length + frame.messageBytes() + frame.payloadBytes());
            in.readFully(whole, prefix.length, whole.length - prefix.length);
            awaitPassage();
            if (!checkpoint.admits(frame)) {
                return;
            }
            out.write(whole);
        }
    }

    private void forwardBytes(InputStream in, OutputStream out) throws IOException {
        byte[] chunk = new byte[CHUNK_BYTES];
        for (int count = in.read(chunk); count >= 0; count = in.read(chunk)) {
            awaitPassage();
            out.write(chunk, 0, count);
        }
    }

    private void awaitPassage() {
        CompletableFuture<Void> end = silenceEnds;
        if (!end.isDone()) {
            obstructions.incrementAndGet();
            end.join();
        }
    }

    private void reset(Socket client) {
        try (client) {
            client.setSoLinger(true, 0);
            obstructions.incrementAndGet();
        } catch (IOException closed) {
            // It has ended by itself.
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
