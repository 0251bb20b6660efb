package io.flusslite.server.gate;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.UserMessages;
import io.flusslite.common.table.TableInfo;
import io.flusslite.server.access.Check;
import io.flusslite.server.access.Facts;
import io.flusslite.server.access.Principal;
import io.flusslite.server.access.Rule;
import io.flusslite.server.access.Rules;
import io.flusslite.server.access.Visible;
import io.flusslite.server.disk.Async;
import io.flusslite.server.metastore.Mirror;
import io.flusslite.server.peer.PeerApi;
import io.flusslite.server.peer.Peers;
import io.flusslite.server.replication.Member;
import io.flusslite.server.response.Response;
import io.flusslite.server.rpc.Doorway;
import io.flusslite.server.rpc.Turns;
import java.net.InetAddress;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The one way in, for the clients' port and for HTTP. Without authentication it lets all through.
 */
public final class Gate implements Doorway {
    private final Optional<Logins> logins;
    private final Mirror mirror;
    private final Peers peers;

    public Gate(Optional<Logins> logins, Mirror mirror, Peers peers) {
        this.logins = logins;
        this.mirror = mirror;
        this.peers = peers;
    }

    @Override
    public Principal stranger() {
        return logins.isPresent() ? Principal.ANONYMOUS : Principal.TRUSTED;
    }

    @Override
    public CompletableFuture<Supplier<Principal>> logIn(
            UserMessages.Login login, InetAddress from) {
        return logins.map(known -> known.logIn(login, from))
                .orElseGet(() -> CompletableFuture.completedFuture(() -> Principal.TRUSTED));
    }

    @Override
    public <Q, R> CompletableFuture<Response<R>> pass(
            Supplier<Principal> caller,
            Api<Q, R> api,
            Q request,
            Turns turns,
            Function<Q, CompletableFuture<Response<R>>> handler) {
        Principal principal = caller.get();
        if (principal.kind() == Principal.Kind.TRUSTED) {
            return handler.apply(request);
        }
        principal.requireLogin();
        Rule<Q, R> rule = Rules.of(api);
        CompletableFuture<?> allowed =
                rule.question().apply(request).isEmpty()
                                && isPlainlyAllowed(rule, principal, request)
                        ? Async.done()
                        : turns.take(() -> lookAgain(rule, caller, request));
        return allowed.thenCompose(
                        yes -> handler.apply(rule.signed().apply(request, principal.name())))
                .handle(
                        (response, e) -> {
                            if (e != null) {
                                throw Visible.failure(FlussLiteException.from(e), principal);
                            }
                            return rule.shown()
                                    .map(
                                            filter ->
                                                    new Response<>(
                                                            filter.apply(
                                                                    request,
                                                                    response.message(),
                                                                    caller.get()),
                                                            response.payload()))
                                    .orElse(response);
                        });
    }

    private <Q> boolean isPlainlyAllowed(Rule<Q, ?> rule, Principal principal, Q request) {
        try {
            return !rule.apply(principal, request, facts(Facts.Answer.NOTHING)).metUnknownTable();
        } catch (FlussLiteException refusal) {
            return false;
        }
    }

    /** The table, or the right, may be newer than what this node has heard. */
    private <Q> CompletableFuture<Check> lookAgain(
            Rule<Q, ?> rule, Supplier<Principal> caller, Q request) {
        return mirror.catchUp()
                .thenCompose(
                        heard ->
                                rule.question()
                                        .apply(request)
                                        .map(this::ask)
                                        .orElseGet(
                                                () ->
                                                        CompletableFuture.completedFuture(
                                                                Facts.Answer.NOTHING)))
                .thenApply(answer -> rule.apply(caller.get(), request, facts(answer)));
    }

    private CompletableFuture<Facts.Answer> ask(Facts.Question question) {
        Member coordinator =
                mirror.state()
                        .coordinator()
                        .orElseThrow(
                                () ->
                                        new FlussLiteException(
                                                ErrorCode.NOT_COORDINATOR,
                                                "There is no coordinator. If that lasts, check ZooKeeper."));
        return peers.call(coordinator, PeerApi.FIND_OWNERS, question);
    }

    private Facts facts(Facts.Answer answer) {
        return new Facts(
                id -> mirror.state().table(id).map(TableInfo::path),
                answer.view(),
                answer.leases());
    }
}
