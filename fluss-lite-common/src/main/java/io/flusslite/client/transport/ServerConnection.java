package io.flusslite.client.transport;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.Failure;
import io.flusslite.common.protocol.Wire;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One socket with many requests in flight. A sender thread dials and writes, and a receiver thread
 * completes the futures. The first fault ends the connection and fails every request on it.
 *
 * <p>No lock is held during I/O or while a future completes. The socket is not a channel, so an
 * interrupt does not close it.
 */
final class ServerConnection {
    private static final Logger LOG = LoggerFactory.getLogger(ServerConnection.class);

    /** Joins small pieces into one packet. Larger ones pass by the buffer. */
    private static final int BUFFER_BYTES = 16 << 10;

    /**
     * Less than any system's socket buffer. While no more than this is unanswered, a write cannot
     * block, so the caller makes it and saves waking the sender.
     */
    private static final int NEVER_BLOCKS_BYTES = 8 << 10;

    private record Exchange(
            Wire wire,
            Frame frame,
            long startNanos,
            Duration timeout,
            CompletableFuture<Reply<byte[]>> answer) {
        long bytes() {
            return (long) Wire.PREFIX_BYTES + wire.messageBytes() + wire.payloadBytes();
        }
    }

    private record Output(OutputStream stream, long sinceNanos) {}

    private final Dialer dialer;
    private final Socket socket = new Socket();

    private final Map<Integer, Exchange> unanswered = new LinkedHashMap<>();
    private final ArrayDeque<Exchange> unsent = new ArrayDeque<>();
    private long unansweredBytes;
    private int nextId;
    private boolean writing;
    private long usedAtNanos = System.nanoTime();
    private @Nullable Output output;
    private @Nullable FlussLiteException ending;

    private ServerConnection(Dialer dialer) {
        this.dialer = dialer;
    }

    /** Returns at once. Requests wait in the connection until it is made. */
    static ServerConnection open(Dialer dialer, ClientThreads threads) {
        ServerConnection connection = new ServerConnection(dialer);
        threads.create("sender", () -> connection.dialAndSend(threads)).start();
        return connection;
    }

    synchronized boolean hasEnded() {
        return ending != null;
    }

    /** Whether a server has greeted, whatever came after. */
    synchronized boolean wasMade() {
        return output != null;
    }

    synchronized boolean isUnusedFor(Duration duration) {
        return System.nanoTime() - usedAtNanos > duration.toNanos();
    }

    /**
     * Never blocks. Cancelling the result withdraws a request that has not been written yet. The
     * frame's own wait is added to the timeout.
     */
    CompletableFuture<Reply<byte[]>> send(Frame frame, Duration timeout) {
        Exchange exchange;
        Output direct;
        synchronized (this) {
            if (ending != null) {
                return CompletableFuture.failedFuture(ending);
            }
            Wire wire = frame.wire(nextId++);
            usedAtNanos = System.nanoTime();
            Duration limit = timeout.plusMillis(frame.waitMillis());
            exchange = new Exchange(wire, frame, usedAtNanos, limit, new CompletableFuture<>());
            unanswered.put(wire.requestId(), exchange);
            unansweredBytes += exchange.bytes();
            direct = output;
            if (direct == null
                    || writing
                    || !unsent.isEmpty()
                    || unansweredBytes > NEVER_BLOCKS_BYTES) {
                unsent.add(exchange);
                notifyAll();
                return exchange.answer();
            }
            writing = true;
        }
        write(exchange, direct);
        return exchange.answer();
    }

    /** Ends the connection if an answer is overdue: the peer may be gone without a word. */
    void checkTimeouts() {
        overdue(System.nanoTime()).ifPresent(this::end);
    }

    /** Fails what is unanswered, and lets both threads finish. Only the first reason counts. */
    void end(FlussLiteException reason) {
        List<Exchange> failed;
        boolean wasMade;
        synchronized (this) {
            if (ending != null) {
                return;
            }
            ending = reason;
            failed = List.copyOf(unanswered.values());

            unanswered.clear();
            unsent.clear();
            notifyAll();
            wasMade = output != null;
        }
        try {
            socket.close();
        } catch (IOException e) {
            LOG.debug("A socket did not close cleanly.", e);
        }
        // Only now, as a job's class loader may be shut and the socket must close all the same.
        if (dialer.caller() == Caller.CLIENT
                && wasMade
                && !failed.isEmpty()
                && reason.code().isRetriable()) {
            LOG.warn("{} Trying again.", reason.getMessage());
        }
        failed.forEach(exchange -> exchange.answer().completeExceptionally(reason));
    }

    private synchronized Optional<FlussLiteException> overdue(long now) {
        if (output == null) {
            return Optional.empty(); // The dialer has its own limit, and a better message.
        }
        for (Exchange exchange : unanswered.values()) {
            long waited = Math.min(now - exchange.startNanos(), now - output.sinceNanos());
            if (waited > exchange.timeout().toNanos()) {
                return Optional.of(
                        FlussLiteException.of(
                                ErrorCode.UNAVAILABLE,
                                "%s did not answer within %d ms%s.",
                                dialer.address(),
                                exchange.timeout().toMillis(),
                                dialer.caller().timeoutSetting));
            }
        }
        return Optional.empty();
    }

    private void dialAndSend(ClientThreads threads) {
        try {
            Socket link = dialer.dial(socket);
            InputStream answers = link.getInputStream();
            OutputStream stream = new BufferedOutputStream(link.getOutputStream(), BUFFER_BYTES);
            Output opened = new Output(stream, System.nanoTime());
            synchronized (this) {
                if (ending != null) {
                    return;
                }
                output = opened;
                threads.create("receiver", () -> receive(answers)).start();
            }
            for (Exchange next = takeUnsent(); next != null; next = takeUnsent()) {
                write(next, opened);
            }
        } catch (IOException | InterruptedException e) {
            end(new FlussLiteException(ErrorCode.UNAVAILABLE, "Connecting failed: " + e + ".", e));
        } catch (RuntimeException | Error e) {
            end(FlussLiteException.from(e));
        }
    }

    /** Waits for a request and the turn to write it; null once the connection has ended. */
    private synchronized @Nullable Exchange takeUnsent() throws InterruptedException {
        while (ending == null) {
            Exchange next = writing ? null : unsent.poll();
            if (next == null) {
                wait();
            } else if (next.answer().isCancelled()) {
                settle(next.wire().requestId());
            } else {
                writing = true;
                return next;
            }
        }
        return null;
    }

    private void write(Exchange exchange, Output to) {
        try {
            exchange.frame().writeTo(to.stream(), exchange.wire());
        } catch (IOException e) {
            end(lost(e));
        } finally {
            synchronized (this) {
                writing = false;
                if (!unsent.isEmpty()) {
                    notifyAll();
                }
            }
        }
    }

    private void receive(InputStream answers) {
        try {
            DataInputStream in =
                    new DataInputStream(new BufferedInputStream(answers, BUFFER_BYTES));
            while (true) {
                receiveOne(in);
            }
        } catch (IOException e) {
            end(lost(e));
        } catch (FlussLiteException e) {
            String message =
                    dialer.address()
                            + " sent bytes that are not the fluss-lite protocol. Check any proxy in between.";
            end(new FlussLiteException(ErrorCode.CORRUPT, message, e));
        } catch (RuntimeException | Error e) {
            end(FlussLiteException.from(e));
        }
    }

    private void receiveOne(DataInputStream in) throws IOException {
        Wire wire = Wire.readPrefix(ByteBuffer.wrap(read(in, Wire.PREFIX_BYTES)));
        byte[] message = read(in, wire.messageBytes());
        byte[] payload = read(in, wire.payloadBytes());
        FlussLiteException refusal =
                wire.code() == Wire.OK
                        ? null
                        : Json.read(message, Failure.class, "An answer").toException();
        Exchange exchange = settle(wire.requestId());
        if (exchange == null) {
            throw FlussLiteException.of(ErrorCode.CORRUPT, "An answer belongs to no request.");
        } else if (refusal == null) {
            exchange.answer().complete(new Reply<>(message, payload));
        } else {
            exchange.answer().completeExceptionally(refusal);
        }
    }

    private synchronized @Nullable Exchange settle(int requestId) {
        Exchange exchange = unanswered.remove(requestId);
        if (exchange != null) {
            unansweredBytes -= exchange.bytes();
        }
        return exchange;
    }

    private static byte[] read(DataInputStream in, int length) throws IOException {
        byte[] bytes = new byte[length];
        in.readFully(bytes);
        return bytes;
    }

    private FlussLiteException lost(IOException cause) {
        return FlussLiteException.of(
                ErrorCode.UNAVAILABLE,
                "The connection to %s was lost (%s).",
                dialer.address(),
                cause instanceof EOFException ? "closed by the server" : cause.getMessage());
    }
}
