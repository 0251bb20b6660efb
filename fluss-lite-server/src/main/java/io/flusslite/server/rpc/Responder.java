package io.flusslite.server.rpc;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.Failure;
import io.flusslite.common.protocol.Wire;
import io.flusslite.server.disk.Async;
import io.flusslite.server.disk.Heap;
import io.flusslite.server.response.Response;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.slf4j.LoggerFactory;

/** Routes one connection's requests, and sends the responses that there is memory for. */
final class Responder {
    private static final SparseLog LOG = new SparseLog(LoggerFactory.getLogger(Responder.class));

    /** A longer message is not parsed on the network thread. */
    private static final int QUICK_MESSAGE_BYTES = 32 << 10;

    /** A response of this size is covered by its request's overhead. */
    private static final int SMALL_RESPONSE_BYTES = RequestDecoder.OVERHEAD_BYTES / 2;

    private static final int CONGESTED_BYTES = Heap.scaled(32 << 20);

    /** As many as there are threads to read, so that a client that is alone can use them all. */
    private static final int READS_AT_ONCE = 2 * Runtime.getRuntime().availableProcessors();

    private static final int METADATA_CALLS_AT_ONCE = 16;
    private static final Failure NO_MEMORY =
            new Failure(
                    ErrorCode.BUSY,
                    "The server has no memory for more responses to this client, which has left others unread. If this lasts, "
                            + Heap.ADVICE
                            + ".");

    private final Commons commons;
    private final Admission admission;
    private final Channel channel;
    private final Origin origin;
    private final AtomicInteger unsentCount = new AtomicInteger();
    private long sentCount;

    Responder(Commons commons, Session session, Admission admission, Channel channel) {
        this.commons = commons;
        this.admission = admission;
        this.channel = channel;
        BooleanSupplier isCongested = () -> admission.unsent().heldBytes() >= CONGESTED_BYTES;
        origin =
                new Origin(
                        Optional.of(session),
                        new Turns(READS_AT_ONCE, isCongested),
                        new Turns(METADATA_CALLS_AT_ONCE, isCongested),
                        new Turns(METADATA_CALLS_AT_ONCE, isCongested));
    }

    /** {@code onSent} runs on the connection's thread, unless the connection has closed. */
    void answer(RequestDecoder.Request request, Runnable onSent) {
        Wire frame = request.frame();
        Budget.Charge charge = request.charge(); // So that no lambda keeps the payload.
        call(request)
                .thenApply(response -> encode(frame.requestId(), Wire.OK, response))
                .exceptionally(e -> encode(frame.requestId(), describe(e)))
                .thenAccept(response -> deliver(frame, charge, response, onSent));
    }

    void refuse(int requestId, Failure reason, Runnable onSent) {
        send(encode(requestId, reason), () -> {}, onSent);
    }

    boolean hasUnsent() {
        return unsentCount.get() > 0;
    }

    long sentCount() {
        return sentCount;
    }

    void resume() {
        origin.reads().resume();
        origin.metadata().resume();
        origin.inquiries().resume();
    }

    void close() {
        origin.reads().close();
        origin.metadata().close();
        origin.inquiries().close();
    }

    /** A node's message never waits behind those of clients. */
    private CompletableFuture<Response<?>> call(RequestDecoder.Request request) {
        Wire frame = request.frame();
        Function<Object, CompletableFuture<Response<?>>> call =
                go ->
                        commons.routes()
                                .call(origin, frame.code(), request.message(), request.payload())
                                .thenApply(response -> response);
        return frame.messageBytes() <= QUICK_MESSAGE_BYTES || Admission.isFromNode(frame)
                ? call.apply(frame)
                : Async.done().thenComposeAsync(call, commons.parsers());
    }

    /**
     * Every call of a client may be repeated, so a response that finds no room can give way to a
     * refusal. That is not so between nodes, whose responses are few.
     */
    private void deliver(Wire request, Budget.Charge ofRequest, ByteBuf response, Runnable onSent) {
        ofRequest.shrinkTo(RequestDecoder.OVERHEAD_BYTES);
        if (response.readableBytes() <= SMALL_RESPONSE_BYTES) {
            send(response, ofRequest::release, onSent);
            return;
        }
        Budget.Charge charge = admission.unsent().newCharge();
        if (charge.tryGrowTo(Math.min(response.readableBytes(), charge.maxBytes()))
                || Admission.isFromNode(request)) {
            Runnable release =
                    () -> {
                        ofRequest.release();
                        charge.release();
                        resume();
                    };
            send(response, release, onSent);
        } else {
            response.release();
            send(encode(request.requestId(), NO_MEMORY), ofRequest::release, onSent);
        }
    }

    private void send(ByteBuf response, Runnable release, Runnable onSent) {
        if (!channel.isActive()) {
            release.run();
            return;
        }
        unsentCount.incrementAndGet();
        channel.writeAndFlush(
                response,
                channel.newPromise()
                        .addListener(
                                sent -> {
                                    unsentCount.decrementAndGet();
                                    sentCount++;
                                    if (!sent.isSuccess()) {
                                        close(); // Before the release would start more work.
                                        channel.close();
                                    }
                                    release.run();
                                    onSent.run();
                                }));
    }

    private static Failure describe(Throwable thrown) {
        Failure failure = Failure.of(Async.explain(thrown));
        if (failure.code() == ErrorCode.INTERNAL) {
            LOG.error("A request failed unexpectedly.", thrown);
        }
        return failure;
    }

    private static ByteBuf encode(int requestId, Failure failure) {
        return encode(requestId, Wire.FAILED, Response.of(failure));
    }

    private static ByteBuf encode(int requestId, int status, Response<?> response) {
        byte[] message = Json.write(response.message());
        int payloadBytes = response.payload().stream().mapToInt(ByteBuffer::remaining).sum();
        List<ByteBuffer> parts = new ArrayList<>();
        parts.add(
                ByteBuffer.wrap(
                        new Wire(requestId, status, message.length, payloadBytes).prefix()));
        parts.add(ByteBuffer.wrap(message));
        parts.addAll(response.payload());
        return Unpooled.wrappedBuffer(parts.toArray(ByteBuffer[]::new));
    }
}
