package io.flusslite.server.rpc;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.protocol.Empty;
import io.flusslite.common.protocol.Failure;
import io.flusslite.common.protocol.TransactionMessages;
import io.flusslite.common.protocol.UserMessages;
import io.flusslite.common.protocol.Wire;
import io.flusslite.common.table.BucketId;
import io.flusslite.fuzz.Fuzzable;
import io.flusslite.fuzz.Inputs;
import io.flusslite.server.access.Principal;
import io.flusslite.server.response.Response;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.embedded.EmbeddedChannel;
import java.io.ByteArrayOutputStream;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * All that a client sends on one connection. An input picks who the client is and how large the
 * pieces are in which its bytes arrive, and goes on with those.
 */
public final class Frames implements Fuzzable {
    private static final List<Principal> CALLERS =
            List.of(Principal.TRUSTED, Principal.ANONYMOUS, Principal.ADMIN);
    private static final int BUDGET_BYTES = 16 << 20;
    private static final ConnectionLimits LIMITS =
            new ConnectionLimits(4, 4, Duration.ofMinutes(1));
    private static final List<Integer> PIECE_BYTES = List.of(Integer.MAX_VALUE, 1, 7, 100);

    /**
     * Not BUSY: one request is handled at a time, so that would be a share that was not given back.
     */
    private static final Set<ErrorCode> REFUSALS =
            EnumSet.of(
                    ErrorCode.CORRUPT,
                    ErrorCode.INVALID_ARGUMENT,
                    ErrorCode.LIMIT_EXCEEDED,
                    ErrorCode.UNSUPPORTED,
                    ErrorCode.UNAUTHENTICATED,
                    ErrorCode.FORBIDDEN);

    private record OpenDoor(Principal stranger) implements Doorway {
        @Override
        public CompletableFuture<Supplier<Principal>> logIn(
                UserMessages.Login login, InetAddress from) {
            return CompletableFuture.completedFuture(() -> Principal.ADMIN);
        }

        @Override
        public <Q, R> CompletableFuture<Response<R>> pass(
                Supplier<Principal> caller,
                Api<Q, R> api,
                Q request,
                Turns turns,
                Function<Q, CompletableFuture<Response<R>>> handler) {
            assertThat(caller.get())
                    .as("who got past the decoder")
                    .isNotEqualTo(Principal.ANONYMOUS);
            return handler.apply(request);
        }
    }

    /** Keeps what a connection's handler throws, which the server would only log. */
    private static final class Watched extends ChannelInboundHandlerAdapter {
        private final RequestHandler handler;
        private final List<Throwable> thrown = new ArrayList<>();

        Watched(RequestHandler handler) {
            this.handler = handler;
        }

        @Override
        public void handlerAdded(ChannelHandlerContext context) {
            handler.handlerAdded(context);
        }

        @Override
        public void handlerRemoved(ChannelHandlerContext context) {
            handler.handlerRemoved(context);
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object bytes) {
            handler.channelRead(context, bytes);
        }

        @Override
        public void channelReadComplete(ChannelHandlerContext context) {
            handler.channelReadComplete(context);
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            thrown.add(cause);
        }
    }

    private final Routes routes = new Routes();

    public Frames() {
        routes.add(Api.LOGIN, login -> CompletableFuture.completedFuture(new Empty()));
        routes.addWithPayload(
                Api.WRITE,
                (write, payload) -> {
                    for (ByteBuffer share : write.shares(payload)) {
                        TransactionMessages.StagedRun.decodeAll(share);
                    }
                    return CompletableFuture.completedFuture(
                            Response.of(new DataMessages.Written(List.of())));
                });
    }

    @Override
    public List<byte[]> seeds() {
        byte[] run = new TransactionMessages.StagedRun(new UUID(1, 2), 3, 4, 5).encode();
        byte[] login = frame(Api.LOGIN, new UserMessages.Login("a", "b"), new byte[0]);
        byte[] write =
                frame(
                        Api.WRITE,
                        new DataMessages.Write(
                                List.of(
                                        new DataMessages.BucketBytes(
                                                new BucketId(1, 0, 0), run.length))),
                        run);
        List<byte[]> seeds = new ArrayList<>();
        for (int caller = 0; caller < CALLERS.size(); caller++) {
            seeds.add(Inputs.of(caller, Inputs.of(0, Wire.greeting(), login)));
            seeds.add(Inputs.of(caller, Inputs.of(caller, Wire.greeting(), login, write, write)));
        }
        return seeds;
    }

    @Override
    public void decode(ByteBuffer input) {
        Session session =
                new Session(
                        new OpenDoor(Inputs.pick(input, CALLERS)),
                        InetAddress.getLoopbackAddress());
        int pieceBytes = Inputs.pick(input, PIECE_BYTES);
        byte[] sent = Inputs.rest(input);
        Commons commons =
                new Commons(
                        routes,
                        new Lobby<>(LIMITS, 1),
                        LIMITS.stallTimeout(),
                        new Budget(BUDGET_BYTES),
                        new Budget(BUDGET_BYTES),
                        new Budget(BUDGET_BYTES),
                        Runnable::run);
        EmbeddedChannel channel = new EmbeddedChannel();
        channel.freezeTime();
        Watched handler =
                new Watched(
                        new RequestHandler(
                                commons, session, channel, InetAddress.getLoopbackAddress()));
        channel.pipeline().addLast(handler);
        for (int at = 0; at < sent.length && channel.isOpen(); at += pieceBytes) {
            channel.writeInbound(
                    Unpooled.wrappedBuffer(sent, at, Math.min(pieceBytes, sent.length - at)));
        }
        channel.close();
        ByteArrayOutputStream received = new ByteArrayOutputStream();
        for (ByteBuf part = channel.readOutbound(); part != null; part = channel.readOutbound()) {
            received.writeBytes(ByteBufUtil.getBytes(part));
            part.release();
        }

        if (!handler.thrown.isEmpty()) {
            throw new AssertionError("The decoder threw.", handler.thrown.get(0));
        }
        assertThat(List.of(commons.requests(), commons.nodeRequests(), commons.unsent()))
                .as("a closed connection holds none of the budget")
                .allMatch(Frames::isUnused);
        if (sent.length >= Wire.GREETING_BYTES
                && Wire.readGreeting(ByteBuffer.wrap(sent)).isPresent()) {
            requireAnswers(sent, received.toByteArray());
        }
    }

    @Override
    public Set<ErrorCode> refusals() {
        return REFUSALS;
    }

    private static boolean isUnused(Budget budget) {
        return budget.newShare("one").newCharge().tryGrowTo(BUDGET_BYTES / 2)
                && budget.newShare("another").newCharge().tryGrowTo(BUDGET_BYTES / 2);
    }

    /**
     * Each whole request has one answer, and what follows them may have a refusal. The first
     * failure is thrown.
     */
    private static void requireAnswers(byte[] sent, byte[] received) {
        List<Whole> answers = wholeFrames(received);
        List<Integer> asked = wholeFrames(sent).stream().map(Whole::requestId).toList();
        assertThat(answers.stream().limit(asked.size()).map(Whole::requestId).toList())
                .isEqualTo(asked);
        assertThat(answers.stream().skip(asked.size()).toList())
                .hasSizeLessThan(2)
                .noneMatch(answer -> answer.code() == Wire.OK);
        List<Failure> failures =
                answers.stream()
                        .filter(answer -> answer.code() != Wire.OK)
                        .map(answer -> Json.read(answer.message(), Failure.class, "An answer"))
                        .toList();
        assertThat(failures).allMatch(failure -> REFUSALS.contains(failure.code()));
        if (!failures.isEmpty()) {
            throw new FlussLiteException(failures.get(0).code(), failures.get(0).message());
        }
    }

    private record Whole(int requestId, int code, byte[] message) {}

    /**
     * After the greeting, and up to the first that is cut short or impossible. It does without
     * {@link Wire}'s reading.
     */
    private static List<Whole> wholeFrames(byte[] bytes) {
        List<Whole> frames = new ArrayList<>();
        ByteBuffer in = ByteBuffer.wrap(bytes).position(Wire.GREETING_BYTES);
        while (in.remaining() >= Wire.PREFIX_BYTES) {
            long end = (long) in.getInt() + in.position();
            int requestId = in.getInt();
            int code = in.getInt();
            int messageBytes = in.getInt();
            if (end > bytes.length || messageBytes < 0 || messageBytes > end - in.position()) {
                break;
            }
            frames.add(
                    new Whole(
                            requestId,
                            code,
                            Arrays.copyOfRange(
                                    bytes, in.position(), in.position() + messageBytes)));
            in.position((int) end);
        }
        return frames;
    }

    private static <Q> byte[] frame(Api<Q, ?> api, Q request, byte[] payload) {
        byte[] message = Json.write(request);
        return ByteBuffer.allocate(Wire.PREFIX_BYTES + message.length + payload.length)
                .put(new Wire(7, api.id(), message.length, payload.length).prefix())
                .put(message)
                .put(payload)
                .array();
    }
}
