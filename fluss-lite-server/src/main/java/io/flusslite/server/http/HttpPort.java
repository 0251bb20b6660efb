package io.flusslite.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusslite.server.rpc.ServerTls;
import io.netty.bootstrap.ServerBootstrap;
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
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** The listening socket. One thread serves all connections, and waits for none of them. */
public final class HttpPort implements Closeable {
    private static final String NEEDS_TLS =
            "HTTP/1.0 400 Bad Request\r\nContent-Type: text/plain\r\n\r\nThis port takes only TLS. Use https.\n";

    private final EventLoopGroup thread;
    private final Channel listener;

    private HttpPort(EventLoopGroup thread, Channel listener) {
        this.thread = thread;
        this.listener = listener;
    }

    /** Serves at once, so that a probe can tell a server that is starting from a dead one. */
    public static HttpPort bind(InetSocketAddress address, Site site, Optional<ServerTls> tls)
            throws IOException {
        return bind(address, site.router(), Clients.Limits.STANDARD, tls);
    }

    static HttpPort bind(
            InetSocketAddress address,
            Router router,
            Clients.Limits limits,
            Optional<ServerTls> tls)
            throws IOException {
        EventLoopGroup thread =
                new MultiThreadIoEventLoopGroup(
                        1, new DefaultThreadFactory("http", true), NioIoHandler.newFactory());
        Clients clients = new Clients(limits);
        ChannelInitializer<Channel> connection =
                new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        tls.ifPresent(
                                first ->
                                        channel.pipeline()
                                                .addLast(
                                                        first.newHandler(
                                                                NEEDS_TLS.getBytes(UTF_8))));
                        HttpConnection.install(channel.pipeline(), router, clients);
                    }
                };
        ChannelFuture bound =
                new ServerBootstrap()
                        .group(thread)
                        .channel(NioServerSocketChannel.class)
                        .option(ChannelOption.SO_REUSEADDR, true)
                        .childHandler(connection)
                        .bind(address)
                        .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            thread.shutdownGracefully(0, 1, TimeUnit.SECONDS);
            throw new IOException(bound.cause().getMessage(), bound.cause());
        }
        return new HttpPort(thread, bound.channel());
    }

    public InetSocketAddress address() {
        return (InetSocketAddress) listener.localAddress();
    }

    @Override
    public void close() {
        thread.shutdownGracefully(0, 2, TimeUnit.SECONDS).awaitUninterruptibly(3, TimeUnit.SECONDS);
    }
}
