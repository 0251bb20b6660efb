package io.flusslite.server.rpc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusslite.common.config.Parsers;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.protocol.Failure;
import io.flusslite.common.protocol.Wire;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.io.IOException;
import java.net.InetAddress;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One connection, from its greeting to its end. It stops reading while too much is unanswered,
 * gives way to the other connections of its thread, and closes if the client stalls. Runs on that
 * thread.
 */
final class RequestHandler extends ChannelInboundHandlerAdapter {
    private static final SparseLog LOG =
            new SparseLog(LoggerFactory.getLogger(RequestHandler.class));
    private static final int MAX_IN_FLIGHT = 1_024;

    /** No budget counts these. */
    private static final int MAX_UNSENT_REFUSALS = 16;

    private static final int MAX_REQUESTS_FOR_TURN = 128;

    /** Readable in a browser or curl, which is what most often knocks here by mistake. */
    private static final String NOT_OUR_PROTOCOL =
            "HTTP/1.0 400 Bad Request\r\nContent-Type: text/plain\r\n\r\n"
                    + "This port speaks the fluss-lite protocol, and what arrived is something else."
                    + " Connect with the fluss-lite client or connector, or use the HTTP port.\n";

    private final Commons commons;
    private final Channel channel;
    private final InetAddress address;
    private final Admission admission;
    private final RequestDecoder decoder;
    private final Responder responder;
    private final StallWatch arriving = new StallWatch();
    private final StallWatch sending = new StallWatch();
    private final StallWatch taking = new StallWatch();

    /** What had been read when the reading stopped. */
    private final Queue<ByteBuf> backlog = new ArrayDeque<>();

    private Budget.@Nullable Charge ofBacklog;
    private int inFlight;
    private int unsentRefusals;
    private int requestsInTurn;
    private boolean isDecoding;

    RequestHandler(Commons commons, Session session, Channel channel, InetAddress address) {
        this.commons = commons;
        this.channel = channel;
        this.address = address;
        admission = new Admission(commons, session, channel, address);
        decoder = new RequestDecoder(admission::admit);
        responder = new Responder(commons, session, admission, channel);
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        long nanos = commons.stallTimeout().toNanos() / StallWatch.LOOKS_FOR_TIMEOUT;
        Future<?> looks =
                context.executor()
                        .scheduleWithFixedDelay(
                                this::closeIfStalled, nanos, nanos, TimeUnit.NANOSECONDS);
        channel.closeFuture()
                .addListener(
                        closed -> {
                            looks.cancel(false);
                            responder.close();
                            commons.lobby().leave(channel, address);
                        });
        commons.lobby().enter(channel, address).ifPresent(Channel::close);
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        decoder.end();
        backlog.forEach(ByteBuf::release);
        backlog.clear();
        chargeBacklog();
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
        backlog.add((ByteBuf) bytes);
        decode();
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        if (requestsInTurn < MAX_REQUESTS_FOR_TURN) {
            requestsInTurn = 0;
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        // Those are only a client that has gone, or that has given up on the handshake.
        if (!(cause instanceof IOException || cause.getCause() instanceof IOException)) {
            LOG.warn("Closing the connection from {}.", address.getHostAddress(), cause);
        }
        context.close();
    }

    /** A response that is sent at once comes back here, from within the loop. */
    private void decode() {
        if (isDecoding) {
            return;
        }
        isDecoding = true;
        try {
            while (!backlog.isEmpty() && mayRead() && channel.isActive()) {
                RequestDecoder.Arrival arrival = decoder.read(backlog.element());
                if (!backlog.element().isReadable()) {
                    backlog.remove().release();
                }
                if (arrival != null) {
                    act(arrival);
                }
            }
        } finally {
            isDecoding = false;
        }
        chargeBacklog();
        channel.config().setAutoRead(mayRead());
    }

    /** It stops only between requests, so a client is never blamed for the server's own wait. */
    private boolean mayRead() {
        return decoder.isMidway()
                || (inFlight < MAX_IN_FLIGHT
                        && unsentRefusals < MAX_UNSENT_REFUSALS
                        && requestsInTurn < MAX_REQUESTS_FOR_TURN);
    }

    private void act(RequestDecoder.Arrival arrival) {
        if (++requestsInTurn == MAX_REQUESTS_FOR_TURN) {
            // Unlike a plain task, a scheduled one runs only after the thread's next look at
            // sockets.
            channel.eventLoop().schedule(this::beginTurn, 0, TimeUnit.NANOSECONDS);
        }
        if (arrival instanceof RequestDecoder.Request request) {
            inFlight++;
            responder.answer(
                    request,
                    () -> {
                        inFlight--;
                        decode();
                    });
        } else if (arrival instanceof RequestDecoder.Refused refused) {
            unsentRefusals++;
            responder.refuse(
                    refused.requestId(),
                    refused.reason(),
                    () -> {
                        unsentRefusals--;
                        decode();
                    });
        } else if (arrival instanceof RequestDecoder.Breach breach) {
            warnOfClosing(breach.reason().message());
            // Closing under a client that is still sending would lose the answer. The timeout will.
            boolean isStillSending = breach.reason().code() == ErrorCode.LIMIT_EXCEEDED;
            responder.refuse(
                    breach.requestId(),
                    breach.reason(),
                    isStillSending ? () -> {} : channel::close);
        } else if (((RequestDecoder.Greeting) arrival).isOurs()) {
            channel.writeAndFlush(Unpooled.wrappedBuffer(Wire.greeting()));
        } else {
            warnOfClosing("It does not speak the fluss-lite protocol.");
            channel.writeAndFlush(Unpooled.copiedBuffer(NOT_OUR_PROTOCOL, UTF_8))
                    .addListener(ChannelFutureListener.CLOSE);
        }
    }

    private void beginTurn() {
        requestsInTurn = 0;
        decode();
    }

    private void chargeBacklog() {
        if (backlog.isEmpty()) {
            if (ofBacklog != null) {
                ofBacklog.release();
                ofBacklog = null;
                responder.resume();
            }
            return;
        }
        if (ofBacklog == null) {
            ofBacklog = admission.unsent().newCharge();
        }
        if (!ofBacklog.tryGrowTo(backlog.stream().mapToLong(ByteBuf::capacity).sum())
                && channel.isActive()) {
            warnOfClosing("It sends requests faster than it takes responses, and memory is short.");
            channel.close();
        }
    }

    private void closeIfStalled() {
        if (sending.hasStalled(decoder.isMidway(), decoder.finishedCount())) {
            decoder.end().ifPresent(this::refuseUnfinished);
            channel.close();
        } else if (arriving.hasStalled(admission.isStranger(), 0)) {
            channel.close();
        } else if (taking.hasStalled(responder.hasUnsent(), responder.sentCount())) {
            warnOfClosing(overdue("The client did not take a response"));
            channel.close();
        }
    }

    private void refuseUnfinished(int requestId) {
        String reason = overdue("A request did not arrive in full");
        warnOfClosing(reason);
        responder.refuse(requestId, new Failure(ErrorCode.UNAVAILABLE, reason), () -> {});
    }

    private String overdue(String what) {
        return "%s within %s, the server's connections.stall-timeout."
                .formatted(what, Parsers.formatMillis(commons.stallTimeout().toMillis()));
    }

    private void warnOfClosing(String reason) {
        LOG.warn("Closing the connection from {}. {}", address.getHostAddress(), reason);
    }
}
