package io.flusslite.client.transport;

import static java.util.Objects.requireNonNull;

import io.flusslite.client.transport.Trip.Leg;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.ClusterMessages;
import io.flusslite.common.protocol.ClusterMessages.Leaders;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.time.Monotonic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes each call to where {@link Routes} says, again if it is refused, and elsewhere as soon as
 * the route changes. It asks who leads when {@link Inquiry} allows and some call is in doubt.
 *
 * <p>Each unanswered target of a call is in exactly one {@link Leg}, and only the thread that takes
 * it out may pass it on. The lock is never held while a request is written or a future completes.
 */
final class Dispatcher implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);

    private static final long FIRST_BACKOFF_MILLIS = 10;
    private static final long MAX_BACKOFF_MILLIS = 250;

    /** An answer that is this late may be owed by a node that has been replaced. */
    private static final long DOUBT_MILLIS = 500;

    /** Also how soon a connection that was cut without a word makes way for a new one. */
    private static final Duration MAX_UNUSED = Duration.ofSeconds(10);

    private final Patience patience;
    private final Connections connections;
    private final Routes routes;
    private final Inquiry inquiry = new Inquiry(Monotonic.nowMillis());
    private final Set<Trip> trips = new LinkedHashSet<>();

    private boolean isQuestionPlanned;
    private boolean closed;

    Dispatcher(List<ServerAddress> bootstrap, Timeouts timeouts, Security security) {
        patience = new Patience(timeouts, bootstrap.size());
        connections = new Connections(Caller.CLIENT, security, this::onTick);

        routes = new Routes(bootstrap);
    }

    void start(Call call) {
        Trip trip = new Trip(call);
        Futures.onDone(call.result(), () -> withdraw(trip));
        synchronized (this) {
            trips.add(trip);
            if (routes.isGuess(call.targets().get(0)) || inquiry.isRefreshDue(trip.startMillis)) {
                planQuestion();
            }
        }
        dispatch(trip, call.targets(), FIRST_BACKOFF_MILLIS);
    }

    synchronized ServerAddress routeTo(Target target) {
        return routes.of(target);
    }

    Future<?> schedule(Runnable task, Duration delay) {
        return connections.schedule(task, delay);
    }

    @Override
    public void close() {
        List<Trip> unfinished;
        synchronized (this) {
            closed = true;
            unfinished = List.copyOf(trips);
        }
        unfinished.forEach(
                trip -> trip.call.result().completeExceptionally(Caller.CLIENT.closedFailure()));
        connections.close();
    }

    private void dispatch(Trip trip, List<Target> targets, long backoffMillis) {
        try {
            divide(trip, targets, backoffMillis).forEach(Runnable::run);
        } catch (RuntimeException | Error e) {
            trip.call.result().completeExceptionally(FlussLiteException.from(e));
        }
    }

    /**
     * Makes a leg for each address, and returns the sending that is to be done without the lock.
     */
    private synchronized List<Runnable> divide(
            Trip trip, List<Target> targets, long backoffMillis) {
        if (closed) {
            throw Caller.CLIENT.closedFailure();
        }
        if (!trips.contains(trip)) {
            return List.of();
        }
        Map<ServerAddress, List<Target>> shares = new LinkedHashMap<>();
        for (Target target : targets) {
            shares.computeIfAbsent(routes.of(target), address -> new ArrayList<>()).add(target);
        }
        List<Runnable> sends = new ArrayList<>();
        shares.forEach(
                (address, share) -> {
                    boolean isNew = !connections.has(address);
                    ServerConnection connection = connect(address);
                    Leg leg = new Leg(trip, share, address, backoffMillis);
                    leg.inFlight = true;
                    sends.add(() -> send(leg, share, connection));
                    if (isNew && routes.isBootstrap(address)) {
                        // Who is there, and who else there is, must be known before it fails.
                        sends.add(question(address));
                    }
                });
        return sends;
    }

    private void send(Leg leg, List<Target> share, ServerConnection connection) {
        Frame frame = leg.trip.call.frame(share);
        CompletableFuture<Reply<byte[]>> answer = connection.send(frame, patience.forAnswer());
        synchronized (this) {
            leg.pending = answer;
            leg.doubtAtMillis = Monotonic.nowMillis() + frame.waitMillis() + DOUBT_MILLIS;
            if (!leg.trip.legs.contains(leg)) {
                answer.cancel(false); // Nothing is chained to it yet.
            }
        }
        Futures.handle(
                answer,
                reply -> onReply(leg, reply),
                failure -> onFailure(leg, connection, failure));
    }

    private void onReply(Leg leg, Reply<byte[]> reply) {
        List<Target> share;
        synchronized (this) {
            onHeard(leg.address);
            share = leg.take();
        }
        try {
            if (!share.isEmpty()) {
                leg.trip.call.accept(share, reply).ifPresent(refusal -> retry(leg, refusal));
            }
        } catch (RuntimeException | Error e) {
            leg.trip.call.result().completeExceptionally(FlussLiteException.from(e));
        }
    }

    private void onFailure(Leg leg, ServerConnection connection, FlussLiteException failure) {
        List<Target> share;
        FlussLiteException reason = failure;
        synchronized (this) {
            share = leg.take();
            if (share.isEmpty()) {
                return;
            }
            note(leg.address, connection, failure);
            if (!connection.wasMade() && failure.code() == ErrorCode.INCOMPATIBLE) {
                reason =
                        routes.areAllStrangers()
                                ? new FlussLiteException(
                                        ErrorCode.INCOMPATIBLE, routes.describeFailures())
                                : FlussLiteException.of(
                                        ErrorCode.UNAVAILABLE, "%s", failure.getMessage());
            }
        }
        retry(leg, new Call.Refusal(share, reason));
    }

    private void retry(Leg failed, Call.Refusal refusal) {
        FlussLiteException ending = refusal.reason();
        if (ending.code().isRetriable()) {
            synchronized (this) {
                if (ending.code() != ErrorCode.BUSY) {
                    planQuestion();
                }
                Duration limit = patience.forRetries(ending.code());
                if (Monotonic.nowMillis() - failed.trip.startMillis < limit.toMillis()) {
                    rest(failed, refusal);
                    return;
                }
                ending = patience.gaveUp(ending, routes.describeFailures());
            }
        }
        failed.trip.call.result().completeExceptionally(ending);
    }

    private void rest(Leg failed, Call.Refusal refusal) {
        long next = Math.min(2 * failed.backoffMillis, MAX_BACKOFF_MILLIS);
        Leg leg = new Leg(failed.trip, refusal.targets(), failed.address, next);
        if (refusal.reason().code() != ErrorCode.BUSY) {
            leg.doubtAtMillis = Monotonic.nowMillis();
        }
        leg.pending =
                schedule(
                        () -> dispatch(leg.trip, take(leg), next),
                        Duration.ofMillis(failed.backoffMillis));
    }

    private synchronized List<Target> take(Leg leg) {
        return leg.take();
    }

    private void withdraw(Trip trip) {
        List<Future<?>> pending = new ArrayList<>();
        synchronized (this) {
            trips.remove(trip);
            trip.legs.forEach(leg -> Optional.ofNullable(leg.pending).ifPresent(pending::add));
            trip.legs.clear();
        }
        pending.forEach(future -> future.cancel(false));
    }

    /** Sends at once what has a new route. The rest of a leg still gets its answer. */
    private void reroute() {
        List<Runnable> steps = new ArrayList<>();
        synchronized (this) {
            // Past this a call has its last attempt, however the routes go on changing.
            long oldest = Monotonic.nowMillis() - patience.forRerouting().toMillis();
            for (Leg leg : legs()) {
                Map<Boolean, List<Target>> byMoved =
                        leg.targets.stream()
                                .collect(
                                        Collectors.partitioningBy(
                                                target -> routes.hasMoved(target, leg.address)));
                List<Target> moved = requireNonNull(byMoved.get(true));
                if (moved.isEmpty() || leg.trip.startMillis < oldest) {
                    continue;
                }
                leg.targets = requireNonNull(byMoved.get(false));
                Future<?> pending = leg.pending;
                if (leg.targets.isEmpty() && leg.trip.legs.remove(leg) && pending != null) {
                    steps.add(() -> pending.cancel(false));
                }
                steps.add(() -> dispatch(leg.trip, moved, FIRST_BACKOFF_MILLIS));
            }
        }
        steps.forEach(Runnable::run);
    }

    private void onTick() {
        boolean foundSilence = false;
        List<ServerConnection> unused;
        synchronized (this) {
            long now = Monotonic.nowMillis();
            Set<ServerAddress> needed = new HashSet<>();
            for (Leg leg : legs()) {
                needed.add(leg.address);
                if (now >= leg.doubtAtMillis || inquiry.isRefreshDue(now)) {
                    planQuestion();
                }
            }
            for (ServerAddress address : inquiry.silent(now)) {
                if (!routes.hasFailed(address)) {
                    routes.onFailure(
                            address,
                            FlussLiteException.of(ErrorCode.UNAVAILABLE, "%s is silent.", address));
                    foundSilence = true;
                }
            }
            unused = connections.removeUnused(MAX_UNUSED, needed);
        }
        unused.forEach(
                connection ->
                        connection.end(FlussLiteException.invalid("The connection is unused.")));
        if (foundSilence) {
            reroute();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A question that fails is no news.
    private void planQuestion() {
        if (!isQuestionPlanned) {
            isQuestionPlanned = true;
            schedule(
                    () -> nextQuestion().ifPresent(Runnable::run),
                    Duration.ofMillis(inquiry.delayMillis(Monotonic.nowMillis())));
        }
    }

    private synchronized Optional<Runnable> nextQuestion() {
        isQuestionPlanned = false;
        long now = Monotonic.nowMillis();
        Set<ServerAddress> late = new LinkedHashSet<>();
        for (Leg leg : legs()) {
            if (leg.inFlight && now >= leg.doubtAtMillis) {
                late.add(leg.address);
            }
        }
        return closed
                ? Optional.empty()
                : inquiry.next(routes.addresses(), late).map(this::question);
    }

    /** Counts the question as asked, and returns the asking that is to be done without the lock. */
    private Runnable question(ServerAddress address) {
        ServerConnection connection = connect(address);
        inquiry.onAsked(address, Monotonic.nowMillis());
        List<Long> tableIds =
                trips.stream()
                        .flatMap(trip -> trip.call.targets().stream())
                        .flatMap(target -> target.findBucket().stream())
                        .map(BucketId::tableId)
                        .distinct()
                        .toList();
        return () ->
                Futures.handle(
                        connection.send(
                                Frame.of(
                                        Api.FIND_LEADERS,
                                        new ClusterMessages.FindLeaders(tableIds),
                                        List.of()),
                                patience.forQuestion()),
                        reply ->
                                onLeaders(
                                        address,
                                        tableIds,
                                        Reply.parse(Api.FIND_LEADERS, reply).message()),
                        failure -> onNoNews(address, connection, failure));
    }

    private void onLeaders(ServerAddress address, List<Long> tableIds, Leaders answer) {
        synchronized (this) {
            inquiry.onEnded(address);
            onHeard(address);
            routes.learn(address, tableIds, answer);
        }
        reroute();
    }

    private synchronized void onNoNews(
            ServerAddress address, ServerConnection connection, FlussLiteException failure) {
        LOG.debug("{} did not say who leads: {}", address, failure.getMessage());
        inquiry.onEnded(address);
        note(address, connection, failure);
    }

    /** A refusal shows that the node is there, unless it says that it is not available. */
    private void note(
            ServerAddress address, ServerConnection connection, FlussLiteException failure) {
        if (connection.wasMade()) {
            patience.onServerReached();
        }
        if (connection.hasEnded() || failure.code() == ErrorCode.UNAVAILABLE) {
            routes.onFailure(address, failure);
        } else {
            onHeard(address);
        }
    }

    private void onHeard(ServerAddress address) {
        patience.onServerReached();
        routes.onAnswer(address);
        inquiry.onHeard(address, Monotonic.nowMillis());
    }

    private ServerConnection connect(ServerAddress address) {
        return connections.to(address, patience.forConnecting());
    }

    private List<Leg> legs() {
        return trips.stream().flatMap(trip -> trip.legs.stream()).toList();
    }
}
