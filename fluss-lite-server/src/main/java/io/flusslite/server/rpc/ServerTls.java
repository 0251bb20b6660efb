package io.flusslite.server.rpc;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.ssl.SslContext;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts TLS in front of a port's connections. A certificate that is renewed on disk is taken up. */
public final class ServerTls {
    private static final Logger LOG = LoggerFactory.getLogger(ServerTls.class);
    private static final byte HANDSHAKE_RECORD = 22;

    private final Supplier<Credential> files;
    private final Executor handshakes;
    private volatile Credential credential;
    private volatile SslContext context;

    /**
     * {@code handshakes} does their arithmetic, which would hold up a network thread's other
     * clients.
     */
    public ServerTls(Supplier<Credential> files, Executor handshakes) {
        // TLS 1.2 would let one connection ask for handshakes without end.
        System.getProperties().putIfAbsent("jdk.tls.rejectClientInitiatedRenegotiation", "true");
        this.files = files;
        this.handshakes = handshakes;
        credential = files.get();
        context = credential.newContext();
    }

    /** Blocks on the disk. If the files cannot be used it throws, and the old certificate stays. */
    public void reload() {
        Credential found = files.get();
        if (!found.chain().equals(credential.chain())) {
            context = found.newContext();
            credential = found;
            LOG.info(
                    "New connections get the new certificate, which is valid until {}.",
                    found.expiry());
        }
    }

    public Instant expiry() {
        return credential.expiry();
    }

    /**
     * The first handler of a connection. One that is not TLS is sent {@code refusal}, and closed.
     */
    public ChannelHandler newHandler(byte[] refusal) {
        return new ByteToMessageDecoder() {
            @Override
            protected void decode(ChannelHandlerContext channel, ByteBuf in, List<Object> out) {
                if (in.getByte(in.readerIndex()) == HANDSHAKE_RECORD) {
                    channel.pipeline()
                            .replace(
                                    this,
                                    "tls",
                                    context.newHandler(
                                            channel.alloc(), whileOpen(channel.channel())));
                } else {
                    in.skipBytes(in.readableBytes());
                    channel.channel().config().setAutoRead(false);
                    channel.writeAndFlush(Unpooled.wrappedBuffer(refusal))
                            .addListener(ChannelFutureListener.CLOSE);
                }
            }
        };
    }

    /** So only open connections, whose number is limited, can keep the handshakes' threads busy. */
    private Executor whileOpen(Channel channel) {
        return step ->
                handshakes.execute(
                        () -> {
                            if (channel.isActive()) {
                                step.run();
                            }
                        });
    }
}
