package io.flusslite.server.rpc;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.Failure;
import io.flusslite.common.protocol.Wire;
import io.flusslite.server.disk.Async;
import io.flusslite.server.response.Response;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Routes one connection's requests and sends their responses. It stops reading while too many are
 * unanswered, or while the client does not take what is sent. Runs on the connection's thread.
 */
final class RequestHandler extends ChannelInboundHandlerAdapter {
    static final int MAX_IN_FLIGHT = 1_024;

    private static final Logger LOG = LoggerFactory.getLogger(RequestHandler.class);

    private final Routes routes;
    private final RequestBudget budget;
    private final Session session;
    private int inFlight;

    RequestHandler(Routes routes, RequestBudget budget, Session session) {
        this.session = session;
        this.routes = routes;
        this.budget = budget;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object received) {
        inFlight++;
        adjustReading(context);
        if (received instanceof RequestDecoder.Refused refused) {

            send(context, encode(refused.frame(), Wire.FAILED, Response.of(refused.reason())));
        } else if (received instanceof RequestDecoder.Request request) {
            Wire frame = request.frame();
            routes.call(Optional.of(session), frame.code(), request.message(), request.payload())
                    .thenApply(response -> encode(frame, Wire.OK, response))
                    .exceptionally(e -> encode(frame, Wire.FAILED, Response.of(describe(e))))
                    .thenAccept(
                            response -> {
                                budget.release(frame);
                                send(context, response);
                            });
        }
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        adjustReading(context);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        // Those are only a client that has gone, or that has given up on the handshake.
        if (!(cause instanceof IOException || cause.getCause() instanceof IOException)) {
            LOG.warn("Closing the connection from {}.", context.channel().remoteAddress(), cause);
        }
        context.close();
    }

    /** From any thread. The listener runs on the connection's own. */
    private void send(ChannelHandlerContext context, ByteBuf response) {
        if (!context.channel().isActive()) {
            return;
        }
        context.writeAndFlush(
                response,
                context.newPromise()
                        .addListener(
                                sent -> {
                                    inFlight--;
                                    adjustReading(context);
                                }));
    }

    private void adjustReading(ChannelHandlerContext context) {
        boolean room = inFlight < MAX_IN_FLIGHT && context.channel().isWritable();
        context.channel().config().setAutoRead(room);
    }

    private static Failure describe(Throwable thrown) {
        Failure failure = Failure.of(Async.explain(thrown));
        if (failure.code() == ErrorCode.INTERNAL) {
            LOG.error("A request failed unexpectedly.", thrown);
        }
        return failure;
    }

    private static ByteBuf encode(Wire request, int status, Response<?> response) {
        byte[] message = Json.write(response.message());
        int payloadBytes = response.payload().stream().mapToInt(ByteBuffer::remaining).sum();
        List<ByteBuffer> parts = new ArrayList<>();
        Wire frame = new Wire(request.requestId(), status, message.length, payloadBytes);
        parts.add(ByteBuffer.wrap(frame.prefix()));
        parts.add(ByteBuffer.wrap(message));
        parts.addAll(response.payload());
        return Unpooled.wrappedBuffer(parts.toArray(ByteBuffer[]::new));
    }
}
