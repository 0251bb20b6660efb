package io.flusslite.server.rpc;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.Wire;
import io.flusslite.server.access.Principal;
import io.flusslite.server.disk.Heap;
import io.netty.channel.Channel;
import java.net.InetAddress;
import java.util.Optional;

/** Decides from its prefix whether a connection's request is read, and whose memory it takes. */
final class Admission {
    /** Enough for a login and its answer. A stranger takes nothing from what others share. */
    private static final int STRANGER_BYTES = 64 << 10;

    private static final int MAX_MESSAGE_BYTES = Heap.scaled(32 << 20);

    private record Shares(Budget.Share requests, Budget.Share nodeRequests, Budget.Share unsent) {}

    private final Commons commons;
    private final Session session;
    private final Channel channel;
    private final InetAddress address;
    private volatile Shares shares;
    private boolean isSeated;

    Admission(Commons commons, Session session, Channel channel, InetAddress address) {
        this.commons = commons;
        this.session = session;
        this.channel = channel;
        this.address = address;
        Budget.Share own = new Budget(STRANGER_BYTES).newShare(address);
        shares = new Shares(own, own, own);
    }

    static boolean isFromNode(Wire frame) {
        return frame.code() >= Routes.FIRST_PEER_API;
    }

    boolean isStranger() {
        return !isSeated;
    }

    /** From any thread. */
    Budget.Share unsent() {
        return shares.unsent();
    }

    /** An empty charge for the request, or else it throws the refusal. */
    Budget.Charge admit(Wire frame) {
        Principal.Kind caller = session.kind();
        int bytes = frame.messageBytes() + frame.payloadBytes();
        boolean isLogin = frame.code() == Api.LOGIN.id();
        if (caller == Principal.Kind.ANONYMOUS && !isLogin) {
            throw Principal.mustLogIn();
        }
        if (caller != Principal.Kind.TRUSTED && isFromNode(frame)) {
            throw Principal.nodesOnly();
        }
        if (isLogin && bytes > Session.MAX_STRANGER_BYTES) {
            throw FlussLiteException.of(
                    ErrorCode.UNAUTHENTICATED,
                    "A login has %d bytes; the limit is %d.",
                    bytes,
                    Session.MAX_STRANGER_BYTES);
        }
        if (!isSeated && !isLogin) {
            seat(frame);
        }
        Budget.Charge charge =
                (isFromNode(frame) ? shares.nodeRequests() : shares.requests()).newCharge();
        requireAtMost("A request's message has", frame.messageBytes(), MAX_MESSAGE_BYTES);
        requireAtMost("A request has", bytes, charge.maxBytes());
        return charge;
    }

    static void requireAtMost(String what, long bytes, long limit) {
        if (bytes > limit) {
            throw FlussLiteException.of(
                    ErrorCode.LIMIT_EXCEEDED,
                    "%s %d bytes; this server's limit is %d. Send less in one request, or %s.",
                    what,
                    bytes,
                    limit,
                    Heap.ADVICE);
        }
    }

    /** Without authentication, a node is known only by the calls that it makes. */
    private void seat(Wire first) {
        Optional<String> user = session.user();
        if (isFromNode(first) || session.isNode()) {
            commons.lobby().seatNode(channel, address);
        } else {
            commons.lobby().seatClient(channel, address, user);
        }
        isSeated = true;
        Object party = user.isPresent() ? user.get() : address;
        shares =
                new Shares(
                        commons.requests().newShare(party),
                        commons.nodeRequests().newShare(party),
                        commons.unsent().newShare(party));
    }
}
