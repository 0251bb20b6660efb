package io.flusslite.server.http;

import io.flusslite.common.admin.Permission;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.server.access.Principal;
import io.flusslite.server.disk.Async;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one way from a request to its answer: past the guard, to a route.
 *
 * @param identify says who makes a call, which may be nobody
 */
record Router(
        Guard guard, Function<Call, CompletableFuture<Principal>> identify, List<Route> routes) {
    private static final Logger LOG = LoggerFactory.getLogger(Router.class);

    /** Never throws or fails: an error is an answer. */
    CompletableFuture<Answer> answer(Call call) {
        return CompletableFuture.completedFuture(call)
                .thenCompose(this::dispatch)
                .exceptionally(Router::explain)
                .thenApply(answer -> withoutSecondChallenge(call, answer));
    }

    /** A browser would hold the console's call for a dialog, and the page could not say why. */
    private static Answer withoutSecondChallenge(Call call, Answer answer) {
        return call.login().isPresent()
                        && call.header(Guard.INTENT_HEADER).equals(Optional.of("console"))
                ? answer.without("WWW-Authenticate")
                : answer;
    }

    private CompletableFuture<Answer> dispatch(Call call) {
        Optional<Answer> refusal = guard.refusal(call);
        if (refusal.isPresent()) {
            return CompletableFuture.completedFuture(refusal.get());
        }
        String method = call.method().equals("HEAD") ? "GET" : call.method();
        List<String> allowed = new ArrayList<>();
        for (Route route : routes) {
            Optional<Call> matched = route.match(call);
            if (matched.isPresent() && route.method().equals(method)) {
                return guard.refusalToChange(call)
                        .map(CompletableFuture::completedFuture)
                        .orElseGet(() -> admit(route, matched.get()).thenCompose(route.handler()));
            }
            matched.ifPresent(otherMethod -> allowed.add(route.method()));
        }
        return CompletableFuture.completedFuture(
                allowed.isEmpty()
                        ? notFound()
                        : Answer.error(
                                        405,
                                        ErrorCode.UNSUPPORTED,
                                        "This path takes %s.",
                                        String.join(" or ", allowed))
                                .with("Allow", String.join(", ", allowed)));
    }

    private CompletableFuture<Call> admit(Route route, Call call) {
        if (route.admits() == Route.Admits.ANYONE) {
            return CompletableFuture.completedFuture(call);
        }
        return identify.apply(call)
                .thenApply(
                        caller -> {
                            if (caller.kind() == Principal.Kind.ANONYMOUS) {
                                throw new FlussLiteException(
                                        ErrorCode.UNAUTHENTICATED,
                                        "This needs a user and a password, by Basic authentication.");
                            }
                            if (route.admits() == Route.Admits.READERS_OF_ALL) {
                                caller.require(Permission.onServer(Permission.Right.READ));
                            }
                            return call.by(caller);
                        });
    }

    static Answer notFound() {
        return Answer.error(
                404,
                ErrorCode.UNSUPPORTED,
                "There is no such path. This is fluss-lite: see /, /api/v1/cluster, /metrics, /health/live and /health/ready.");
    }

    private static Answer explain(Throwable thrown) {
        FlussLiteException failure = Async.explain(thrown);
        if (failure.getCause() instanceof TimeoutException) {
            return Answer.error(
                    503,
                    ErrorCode.UNAVAILABLE,
                    "The cluster did not answer in time. Check ZooKeeper and the coordinator.");
        }
        if (failure.code() == ErrorCode.INTERNAL) {
            LOG.error("An HTTP request failed unexpectedly.", thrown);
        }
        return Answer.error(failure);
    }
}
