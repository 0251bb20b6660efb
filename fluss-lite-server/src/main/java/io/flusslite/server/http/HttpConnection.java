package io.flusslite.server.http;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.server.access.Principal;
import io.flusslite.server.rpc.SparseLog;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.TooLongFrameException;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.slf4j.LoggerFactory;

/** Answers one connection's requests, one at a time, on the port's thread. */
final class HttpConnection extends SimpleChannelInboundHandler<HttpObject> {
    private static final SparseLog LOG =
            new SparseLog(LoggerFactory.getLogger(HttpConnection.class));
    private static final int MAX_LINE_BYTES = 8 << 10;
    private static final int MAX_HEADER_BYTES = 32 << 10;

    private final Router router;
    private final Clients clients;
    private boolean answering;
    private boolean closing;

    private HttpConnection(Router router, Clients clients) {
        this.router = router;
        this.clients = clients;
    }

    static void install(ChannelPipeline pipeline, Router router, Clients clients) {
        HttpDecoderConfig sizes =
                new HttpDecoderConfig()
                        .setMaxInitialLineLength(MAX_LINE_BYTES)
                        .setMaxHeaderSize(MAX_HEADER_BYTES);
        pipeline.addLast(new HttpServerCodec(sizes), new HttpConnection(router, clients));
        clients.admit(pipeline.channel());
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, HttpObject part) {
        if (!(part instanceof HttpRequest request)) { // A request's end, or a body that is refused.
            return;
        }

        if (answering || closing) { // A client that pipelines must send the unanswered ones again.
            closeAfterAnswer(context);
            return;
        }
        answering = true;
        clients.renew(context.channel());
        Optional<Answer> refusal = refusal(request);
        if (refusal.isPresent() || !HttpUtil.isKeepAlive(request)) {
            closeAfterAnswer(context);
        }
        refusal.map(CompletableFuture::completedFuture)
                .orElseGet(
                        () ->
                                route(
                                        request,
                                        ((InetSocketAddress) context.channel().remoteAddress())
                                                .getAddress()))
                .thenAcceptAsync(answer -> send(context, answer), context.executor())
                .exceptionally(
                        e -> {
                            context.close();
                            return null;
                        });
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        // Those are only a client that has gone, or that has given up on the handshake.
        if (!(cause instanceof IOException || cause.getCause() instanceof IOException)) {
            LOG.warn(
                    "Closing the HTTP connection from {}.",
                    context.channel().remoteAddress(),
                    cause);
        }
        context.close();
    }

    private static Optional<Answer> refusal(HttpRequest request) {
        if (request.decoderResult().cause() instanceof TooLongFrameException) {
            return Optional.of(
                    Answer.error(
                            431,
                            ErrorCode.LIMIT_EXCEEDED,
                            "A request's first line may have %d bytes, and its headers %d.",
                            MAX_LINE_BYTES,
                            MAX_HEADER_BYTES));
        }
        if (request.decoderResult().isFailure()) {
            return Optional.of(
                    Answer.error(
                            400,
                            ErrorCode.INVALID_ARGUMENT,
                            "This port speaks HTTP, and what arrived is something else."));
        }
        if (HttpUtil.getContentLength(request, 0L) > 0
                || request.headers().contains("Transfer-Encoding")) {
            return Optional.of(
                    Answer.error(
                            413,
                            ErrorCode.LIMIT_EXCEEDED,
                            "No route takes a body. Put the arguments in the query."));
        }
        return Optional.empty();
    }

    private CompletableFuture<Answer> route(HttpRequest request, InetAddress from) {
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        request.headers()
                .forEach(
                        header ->
                                headers.merge(
                                        header.getKey(),
                                        header.getValue(),
                                        (a, b) -> a + ", " + b));
        QueryStringDecoder uri =
                QueryStringDecoder.builder().semicolonIsNormalChar(true).build(request.uri());
        Map<String, String> query = new HashMap<>();
        try {
            uri.parameters().forEach((name, values) -> query.put(name, values.get(0)));
        } catch (IllegalArgumentException e) {
            return CompletableFuture.completedFuture(
                    Answer.error(
                            400,
                            ErrorCode.INVALID_ARGUMENT,
                            "The query has a broken escape. Write a percent sign as %s.",
                            "%25"));
        }
        return router.answer(
                new Call(
                        request.method().name(),
                        uri.rawPath(),
                        headers,
                        query,
                        from,
                        Principal.ANONYMOUS));
    }

    private void send(ChannelHandlerContext context, Answer wanted) {
        Answer answer =
                clients.hasRoomFor(wanted.body().length)
                        ? wanted
                        : Answer.error(
                                503,
                                ErrorCode.BUSY,
                                "Other clients have not taken their answers yet. Try again.");
        FullHttpResponse response =
                new DefaultFullHttpResponse(
                        HttpVersion.HTTP_1_1,
                        HttpResponseStatus.valueOf(answer.status()),
                        Unpooled.wrappedBuffer(answer.body()));
        Guard.HEADERS.forEach(response.headers()::set);
        answer.headers().forEach(response.headers()::set);
        response.headers().set("Connection", closing ? "close" : "keep-alive");
        HttpUtil.setContentLength(response, answer.body().length);
        clients.renew(context.channel());
        clients.addUnsent(answer.body().length);

        context.writeAndFlush(response)
                .addListener(
                        sent -> {
                            clients.addUnsent(-answer.body().length);
                            answering = false;
                            if (closing || !sent.isSuccess()) {
                                context.close();
                            }
                        });
    }

    private void closeAfterAnswer(ChannelHandlerContext context) {
        closing = true;
        context.channel().config().setAutoRead(false);
    }
}
