package io.flusslite.server.rpc;

import io.flusslite.common.protocol.Wire;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * The listening socket. It binds first and serves later, so that a port in use is found before any
 * data is touched, and a client that comes early waits instead of being turned away.
 */
public final class RpcServer implements Closeable {

    private final EventLoopGroup threads;
    private final Channel listener;
    private final CompletableFuture<Doorway> doorway;

    private RpcServer(
            EventLoopGroup threads, Channel listener, CompletableFuture<Doorway> doorway) {
        this.doorway = doorway;
        this.threads = threads;
        this.listener = listener;
    }

    /** Binds. The routes must be complete before {@link #serve}. */
    public static RpcServer bind(
            InetSocketAddress address,
            Routes routes,
            Optional<ServerTls> tls,
            ConnectionLimits limits)
            throws IOException {
        CompletableFuture<Doorway> doorway =
                new CompletableFuture<>(); // Set before any connection is accepted.
        EventLoopGroup threads =
                new MultiThreadIoEventLoopGroup(
                        Math.max(1, Runtime.getRuntime().availableProcessors() / 2),
                        new DefaultThreadFactory("network", true),
                        NioIoHandler.newFactory());
        ThreadPoolExecutor parser =
                new ThreadPoolExecutor(
                        0,
                        1,
                        30,
                        TimeUnit.SECONDS,
                        new LinkedBlockingQueue<>(),
                        new DefaultThreadFactory("parser", true));
        Commons commons = new Commons(routes, limits, parser);
        ChannelInitializer<Channel> connection =
                new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        InetAddress from =
                                ((InetSocketAddress) channel.remoteAddress()).getAddress();
                        Session session = new Session(doorway.join(), from);
                        tls.ifPresent(
                                first ->
                                        channel.pipeline()
                                                .addLast(first.newHandler(Wire.needsTls())));
                        channel.pipeline()
                                .addLast(new RequestHandler(commons, session, channel, from));
                    }
                };
        ChannelFuture bound =
                new ServerBootstrap()
                        .group(threads)
                        .channel(NioServerSocketChannel.class)
                        .option(ChannelOption.AUTO_READ, false)
                        .option(ChannelOption.SO_REUSEADDR, true)
                        .childOption(ChannelOption.TCP_NODELAY, true)
                        .childOption(ChannelOption.SO_KEEPALIVE, true)
                        .childOption(
                                ChannelOption.RECVBUF_ALLOCATOR,
                                new AdaptiveRecvByteBufAllocator(512, 4 << 10, 256 << 10))
                        .childHandler(connection)
                        .bind(address)
                        .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            threads.shutdownGracefully(0, 1, TimeUnit.SECONDS);
            throw new IOException(bound.cause().getMessage(), bound.cause());
        }
        return new RpcServer(threads, bound.channel(), doorway);
    }

    public void serve(Doorway guard) {
        doorway.complete(guard);
        listener.config().setAutoRead(true);
    }

    public InetSocketAddress address() {
        return (InetSocketAddress) listener.localAddress();
    }

    /** Closes every connection. Clients send what was unanswered again. */
    @Override
    public void close() {
        threads.shutdownGracefully(0, 2, TimeUnit.SECONDS)
                .awaitUninterruptibly(3, TimeUnit.SECONDS);
    }
}
