package io.flusslite.server.rpc;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.Failure;
import io.flusslite.common.protocol.Wire;
import io.flusslite.server.disk.Heap;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.OptionalInt;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Turns a connection's bytes into its greeting and its requests. See {@link Wire}.
 *
 * <p>While memory is ample a request gets all its room at once, and is never copied. Otherwise its
 * room grows with what has arrived, so that a mere promise of bytes takes nothing that others need.
 */
final class RequestDecoder {
    /** Charged for each request until its response is sent, so that tiny ones are bounded too. */
    static final int OVERHEAD_BYTES = 1 << 10;

    private static final byte[] NOTHING = {};

    /** What some bytes have turned out to be. */
    sealed interface Arrival {}

    /** {@code isOurs} is false for another protocol, after which nothing more is decoded. */
    record Greeting(boolean isOurs) implements Arrival {}

    /** A whole request. Whoever takes it must release the charge. */
    record Request(Wire frame, byte[] message, ByteBuffer payload, Budget.Charge charge)
            implements Arrival {}

    /** A request that is passed over unread. */
    record Refused(int requestId, Failure reason) implements Arrival {}

    /** A prefix that no frame can have. Nothing more is decoded. */
    record Breach(int requestId, Failure reason) implements Arrival {}

    private enum Phase {
        GREETING,
        PREFIX,
        BODY,
        ENDED
    }

    private final Function<Wire, Budget.Charge> admission;
    private final ByteBuffer head =
            ByteBuffer.allocate(Wire.PREFIX_BYTES).limit(Wire.GREETING_BYTES);
    private Phase phase = Phase.GREETING;
    private Wire frame = new Wire(0, 0, 0, 0);
    private byte[] body = NOTHING;
    private int received;

    /** Null while a body is passed over. */
    private Budget.@Nullable Charge charge;

    /** Given only at the body's end, so that a client cannot repeat it faster than it sends. */
    private @Nullable Refused busy;

    private long finishedCount;

    /** {@code admission} gives an empty charge, or throws a refusal. */
    RequestDecoder(Function<Wire, Budget.Charge> admission) {
        this.admission = admission;
    }

    /** Reads up to the end of one greeting or request. Null if that gives nothing to act on. */
    @Nullable Arrival read(ByteBuf in) {
        return switch (phase) {
            case GREETING -> fillHead(in) ? readGreeting() : null;
            case PREFIX -> fillHead(in) ? readPrefix(in) : null;
            case BODY -> readBody(in);
            case ENDED -> {
                in.skipBytes(in.readableBytes());
                yield null;
            }
        };
    }

    /** Whether it has begun something that it has not finished. */
    boolean isMidway() {
        return phase != Phase.PREFIX || head.position() > 0;
    }

    long finishedCount() {
        return finishedCount;
    }

    /** Decodes nothing more. Returns the request that was being read, if one is owed an answer. */
    OptionalInt end() {
        boolean isOwed = charge != null || busy != null;
        dropBody();
        busy = null;
        phase = Phase.ENDED;
        return isOwed ? OptionalInt.of(frame.requestId()) : OptionalInt.empty();
    }

    private boolean fillHead(ByteBuf in) {
        int length = Math.min(head.remaining(), in.readableBytes());
        in.readBytes(head.array(), head.position(), length);
        return !head.position(head.position() + length).hasRemaining();
    }

    private Greeting readGreeting() {
        boolean isOurs = Wire.readGreeting(head.flip()).isPresent();
        head.clear();
        phase = isOurs ? Phase.PREFIX : Phase.ENDED;
        return new Greeting(isOurs);
    }

    private @Nullable Arrival readPrefix(ByteBuf in) {
        try {
            frame = Wire.readPrefix(head.flip());
        } catch (FlussLiteException e) {
            phase = Phase.ENDED;
            return new Breach(Wire.claimedRequestId(head), Failure.of(e));
        }
        head.clear();
        phase = Phase.BODY;
        received = 0;
        try {
            charge = admission.apply(frame);
        } catch (FlussLiteException e) {
            if (e.code() != ErrorCode.BUSY) {
                readBody(in);
                return new Refused(frame.requestId(), Failure.of(e));
            }
            busy = new Refused(frame.requestId(), Failure.of(e));
        }
        if (charge != null && charge.tryReserve(OVERHEAD_BYTES + bodyBytes())) {
            body = new byte[bodyBytes()];
        }
        return readBody(in);
    }

    private @Nullable Arrival readBody(ByteBuf in) {
        int length = Math.min(bodyBytes() - received, in.readableBytes());
        if (charge != null && received + length > body.length) {
            int room = (int) Math.min(bodyBytes(), 2L * (received + length));
            if (charge.tryGrowTo(OVERHEAD_BYTES + room)) {
                body = Arrays.copyOf(body, room);
            } else {
                dropBody();
                busy = noMemory();
            }
        }
        if (charge == null) {
            in.skipBytes(length);
        } else {
            in.readBytes(body, received, length);
        }
        received += length;
        return received == bodyBytes() ? finish() : null;
    }

    private @Nullable Arrival finish() {
        Arrival arrival = charge == null ? busy : weigh(charge);
        phase = Phase.PREFIX;
        finishedCount++;
        charge = null;
        busy = null;
        body = NOTHING;
        return arrival;
    }

    /** A node cannot be asked to send less, so its message counts as the most that can. */
    private Arrival weigh(Budget.Charge held) {
        long bytes = OVERHEAD_BYTES + body.length + Json.parsedBytes(body, frame.messageBytes());
        try {
            if (!Admission.isFromNode(frame)) {
                Admission.requireAtMost(
                        "Once parsed, a request would take", bytes, held.maxBytes());
            }
        } catch (FlussLiteException e) {
            held.release();
            return new Refused(frame.requestId(), Failure.of(e));
        }
        if (!held.tryGrowTo(Math.min(bytes, held.maxBytes()))) {
            held.release();
            return noMemory();
        }
        return new Request(
                frame,
                Arrays.copyOf(body, frame.messageBytes()),
                ByteBuffer.wrap(body, frame.messageBytes(), frame.payloadBytes()).slice(),
                held);
    }

    private void dropBody() {
        if (charge != null) {
            charge.release();
        }
        charge = null;
        body = NOTHING;
    }

    private int bodyBytes() {
        return frame.messageBytes() + frame.payloadBytes();
    }

    private Refused noMemory() {
        return new Refused(
                frame.requestId(),
                new Failure(
                        ErrorCode.BUSY,
                        "The server has no memory for more requests of this client. If this lasts, "
                                + Heap.ADVICE
                                + "."));
    }
}
