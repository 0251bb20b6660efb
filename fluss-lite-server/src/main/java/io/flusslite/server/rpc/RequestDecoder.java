package io.flusslite.server.rpc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.Failure;
import io.flusslite.common.protocol.Wire;
import io.flusslite.server.access.Principal;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks a connection's greeting, then turns its bytes into requests. See {@link Wire}. */
final class RequestDecoder extends ByteToMessageDecoder {
    private static final Logger LOG = LoggerFactory.getLogger(RequestDecoder.class);
    private static final Duration GREETING_TIMEOUT = Duration.ofSeconds(30);

    /** Readable in a browser or curl, which is what most often knocks here by mistake. */
    private static final String NOT_OUR_PROTOCOL =
            "HTTP/1.0 400 Bad Request\r\nContent-Type: text/plain\r\n\r\n"
                    + "This port speaks the fluss-lite protocol, and what arrived is something else."
                    + " Connect with the fluss-lite client or connector, or use the HTTP port.\n";

    /** A whole request, which holds its share of the budget until it is answered. */
    record Request(Wire frame, byte[] message, ByteBuffer payload) {}

    /** A request that was passed over unread. */
    record Refused(Wire frame, Failure reason) {}

    private enum Phase {
        GREETING,
        FRAMES,
        CLOSING
    }

    private final RequestBudget budget;
    private final Session session;
    private @Nullable Failure refusal;
    private Phase phase = Phase.GREETING;
    private @Nullable Wire frame;

    /** Null while a refused frame is being passed over. */
    private byte @Nullable [] body;

    private int received;

    RequestDecoder(RequestBudget budget, Session session) {
        this.session = session;
        this.budget = budget;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) throws Exception {
        Runnable closeIfSilent =
                () -> {
                    if (phase == Phase.GREETING || session.kind() == Principal.Kind.ANONYMOUS) {
                        context.close();
                    }
                };
        var timeout =
                context.executor()
                        .schedule(closeIfSilent, GREETING_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        context.channel().closeFuture().addListener(closed -> timeout.cancel(false));
        super.channelActive(context);
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
        switch (phase) {
            case GREETING -> readGreeting(context, in);
            case FRAMES -> readFrame(context, in, out);
            case CLOSING -> in.skipBytes(in.readableBytes());
        }
    }

    @Override
    protected void handlerRemoved0(ChannelHandlerContext context) {
        if (frame != null && body != null) {
            budget.release(frame);
        }
    }

    private void readGreeting(ChannelHandlerContext context, ByteBuf in) {
        if (in.readableBytes() < Wire.GREETING_BYTES) {
            return;
        }
        if (Wire.readGreeting(in.readSlice(Wire.GREETING_BYTES).nioBuffer()).isPresent()) {
            phase = Phase.FRAMES;
            context.writeAndFlush(Unpooled.wrappedBuffer(Wire.greeting()));
        } else {
            hangUp(
                    context,
                    "it does not speak the fluss-lite protocol",
                    Unpooled.copiedBuffer(NOT_OUR_PROTOCOL, UTF_8));
        }
    }

    private void readFrame(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
        if (frame == null) {
            if (in.readableBytes() < Wire.PREFIX_BYTES) {
                return;
            }
            try {
                frame = Wire.readPrefix(in.readSlice(Wire.PREFIX_BYTES).nioBuffer());
            } catch (FlussLiteException e) {
                hangUp(context, String.valueOf(e.getMessage()), Unpooled.EMPTY_BUFFER);
                return;
            }
            received = 0;
            refusal = admit(frame);
            body = refusal == null ? new byte[frame.messageBytes() + frame.payloadBytes()] : null;
        }
        int missing = frame.messageBytes() + frame.payloadBytes() - received;
        int length = Math.min(missing, in.readableBytes());
        if (body == null) {
            in.skipBytes(length);
        } else {
            in.readBytes(body, received, length);
        }
        received += length;
        if (length == missing) {
            out.add(
                    body == null
                            ? new Refused(frame, requireNonNull(refusal))
                            : new Request(
                                    frame,
                                    Arrays.copyOf(body, frame.messageBytes()),
                                    ByteBuffer.wrap(
                                                    body,
                                                    frame.messageBytes(),
                                                    frame.payloadBytes())
                                            .slice()));
            frame = null;
            body = null;
        }
    }

    /** Null if it has been given its share of the budget. */
    private @Nullable Failure admit(Wire next) {
        Principal.Kind caller = session.kind();
        if (caller == Principal.Kind.ANONYMOUS
                && (next.code() != Api.LOGIN.id()
                        || next.messageBytes() + next.payloadBytes()
                                > Session.MAX_STRANGER_BYTES)) {
            return Failure.of(Principal.mustLogIn());
        }
        if (caller != Principal.Kind.TRUSTED
                && next.code()
                        >= Routes.FIRST_PEER_API) { // Before it takes from the nodes' budget.
            return Failure.of(Principal.nodesOnly());
        }
        return budget.tryAdmit(next)
                ? null
                : new Failure(
                        ErrorCode.BUSY,
                        "The server has no memory for more requests. If this lasts, give it a larger heap.");
    }

    private void hangUp(ChannelHandlerContext context, String reason, ByteBuf lastWords) {
        LOG.warn("Closing the connection from {}: {}", context.channel().remoteAddress(), reason);
        phase = Phase.CLOSING;
        context.writeAndFlush(lastWords).addListener(ChannelFutureListener.CLOSE);
    }
}
