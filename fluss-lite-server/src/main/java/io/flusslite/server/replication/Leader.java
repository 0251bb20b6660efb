package io.flusslite.server.replication;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A leader's view of one bucket in one epoch. After each event its owner calls {@link #decide},
 * stores what that proposes, and acts on {@link #highWatermark}.
 *
 * <p>Whoever may be in the stored in-sync set has every committed record. So the high watermark
 * waits for the stored members and for the proposed ones, from the moment of the proposal until a
 * newer version shows what became of it.
 */
public final class Leader {
    /** What an ask must be answered with. */
    public sealed interface Verdict {}

    /** The follower's log is a prefix of the leader's, which has what follows. */
    public record Continue() implements Verdict {}

    /** The logs differ. The leader's would end so without the epochs that the follower lacks. */
    public record Diverged(LogEnd end) implements Verdict {}

    /** What follows is not on the leader's disk any more. */
    public record Restart() implements Verdict {}

    /** The ask is for another epoch. */
    public record Ignore() implements Verdict {}

    private final Member self;
    private final InSyncRules rules;
    private final long epochStart;

    /** The latest run that has asked, or is in sync, for each other node. */
    private final Map<Member, Progress> followers = new LinkedHashMap<>();

    private Assignment.Stored stored;
    private Optional<Assignment> proposed = Optional.empty();
    private long endOffset;
    private long durableOffset;
    private long highWatermark;
    private boolean wantsOut;

    /**
     * Begins an epoch, on a log that is durable up to {@code endOffset} and known to be committed
     * up to {@code highWatermark}.
     */
    public Leader(
            Assignment.Stored stored,
            InSyncRules rules,
            long highWatermark,
            long endOffset,
            long nowMillis) {
        self = stored.value().leader().orElseThrow();
        this.stored = stored;
        this.rules = rules;
        this.highWatermark = highWatermark;
        this.endOffset = endOffset;
        durableOffset = endOffset;
        epochStart = endOffset;
        trackMembers(nowMillis);
    }

    public int epoch() {
        return stored.value().epoch();
    }

    /** Everything below it is committed. */
    public long highWatermark() {
        return highWatermark;
    }

    /** Whether all that earlier leaders may have acknowledged is below the high watermark. */
    public boolean isEstablished() {
        return highWatermark >= epochStart;
    }

    /** Whether it has asked to be replaced. It then takes no write and answers no lookup. */
    public boolean isHandingOver() {
        return proposed.filter(next -> !next.isLedBy(self)).isPresent();
    }

    /** Whether nobody else can be elected, so that it is the leader even without ZooKeeper. */
    public boolean isAlone() {
        return members().allMatch(self::equals);
    }

    /** How many members of the in-sync set are up and keeping up. */
    public int healthyMembers(Nodes nodes, long nowMillis) {
        return (int)
                stored.value().inSync().stream()
                        .filter(m -> isHealthy(m, nodes, nowMillis))
                        .count();
    }

    /** How many a write needs. A set that is still growing to its minimum needs all that it has. */
    public int requiredMembers() {
        return Math.min(rules.minimum(stored.value()), stored.value().inSync().size());
    }

    /** Whether time alone can change what {@link #decide} says. */
    public boolean awaitsTime(Nodes nodes, long nowMillis) {
        return members()
                .anyMatch(
                        m ->
                                !m.equals(self)
                                        && progress(m).isBehind()
                                        && isHealthy(m, nodes, nowMillis));
    }

    public void onAppended(long newEndOffset, long nowMillis) {
        endOffset = newEndOffset;
        followers.values().forEach(progress -> progress.owe(endOffset, nowMillis));
    }

    /** The leader's own log is durable to its end. */
    public void onSynced() {
        durableOffset = endOffset;
    }

    /**
     * The leader cannot take writes. Returns whether another member is to take over, or has yet to
     * say if it can.
     */
    public boolean stepDown(Nodes nodes, long nowMillis) {
        wantsOut = successors(nodes, nowMillis).stream().anyMatch(m -> progress(m).isFitToLead());
        return wantsOut
                || members()
                        .anyMatch(
                                m ->
                                        !m.equals(self)
                                                && !progress(m).hasAsked()
                                                && isHealthy(m, nodes, nowMillis));
    }

    /** {@code log} is the leader's, and has its records from {@code startOffset} on disk. */
    public Verdict onAsk(Member follower, Ask ask, Epochs log, long startOffset, long nowMillis) {
        if (ask.epoch() != epoch()) {
            return new Ignore();
        }
        if (ask.end().offset() < startOffset) {
            return new Restart();
        }
        if (!log.continues(ask.end())) {
            return new Diverged(log.endOf(ask.end().epoch()));
        }
        if (ask.reconciled()) {
            followers
                    .keySet()
                    .removeIf(
                            run ->
                                    run.node() == follower.node()
                                            && run.start() < follower.start()
                                            && members().noneMatch(run::equals));
            Progress progress =
                    followers.computeIfAbsent(follower, run -> new Progress(endOffset, nowMillis));
            progress.onAsk(ask);
            progress.owe(endOffset, nowMillis);
        }
        return new Continue();
    }

    /** The assignment has been read again, and is still of this epoch. */
    public void onStored(Assignment.Stored latest, long nowMillis) {
        if (latest.version() > stored.version()) {
            stored = latest;
            proposed = Optional.empty();
            trackMembers(nowMillis);
        }
    }

    /**
     * Moves the high watermark, and returns the assignment that should replace the given version.
     * The same is returned until {@link #onStored} brings a newer one, and may be sent repeatedly.
     */
    public Optional<Assignment.Stored> decide(Nodes nodes, long nowMillis) {
        long slowest =
                members()
                        .mapToLong(m -> m.equals(self) ? durableOffset : progress(m).endOffset())
                        .min()
                        .orElseThrow();
        highWatermark = Math.max(highWatermark, slowest);
        if (proposed.isEmpty()) {
            proposed =
                    Optional.of(wanted(nodes, nowMillis))
                            .filter(next -> !next.equals(stored.value()));
        }
        return proposed.map(next -> new Assignment.Stored(next, stored.version()));
    }

    private Assignment wanted(Nodes nodes, long nowMillis) {
        Assignment now = stored.value();
        List<Member> members = new ArrayList<>(now.inSync());
        for (Member follower : followers.keySet()) {
            if (!members.contains(follower) && mayJoin(follower, nodes, nowMillis)) {
                members.removeIf(earlierRun -> earlierRun.node() == follower.node());
                members.add(follower);
            }
        }
        boolean hasMoved =
                now.replicas().stream()
                        .allMatch(
                                node ->
                                        members.stream()
                                                .anyMatch(
                                                        m ->
                                                                m.node() == node
                                                                        && isHealthy(
                                                                                m, nodes,
                                                                                nowMillis)));
        Member next = nextLeader(nodes, nowMillis);
        // It stays in the set when it hands over, since its successor may just have died.
        List<Member> unwanted =
                Stream.concat(
                                members.stream().filter(m -> !isHealthy(m, nodes, nowMillis)),
                                members.stream()
                                        .filter(
                                                m ->
                                                        isLeaving(m, nodes)
                                                                || (hasMoved
                                                                        && !now.replicas()
                                                                                .contains(
                                                                                        m.node()))))
                        .filter(m -> !m.equals(self) && !m.equals(next))
                        .toList();
        List<Member> kept = rules.shrink(now, members, unwanted);
        return next.equals(self) ? now.withInSync(kept) : now.withLeader(next, kept);
    }

    /** One that is not fit to lead is better only than a leader that is about to stop. */
    private Member nextLeader(Nodes nodes, long nowMillis) {
        List<Member> successors = successors(nodes, nowMillis);
        Optional<Member> fit =
                successors.stream().filter(m -> progress(m).isFitToLead()).findFirst();
        if (isLeaving(self, nodes)) {
            return fit.or(() -> successors.stream().findFirst()).orElse(self);
        }
        return fit.filter(m -> wantsOut || m.node() == stored.value().replicas().get(0))
                .orElse(self);
    }

    /** The other members that follow in this epoch and mean to stay, the most preferred first. */
    private List<Member> successors(Nodes nodes, long nowMillis) {
        return stored.value().replicas().stream()
                .flatMap(node -> stored.value().inSync().stream().filter(m -> m.node() == node))
                .filter(
                        m ->
                                !m.equals(self)
                                        && nodes.isSteady(m)
                                        && progress(m).hasAsked()
                                        && isHealthy(m, nodes, nowMillis))
                .toList();
    }

    /**
     * Before the epoch's start, the high watermark may be below what an earlier leader committed.
     */
    private boolean mayJoin(Member follower, Nodes nodes, long nowMillis) {
        return stored.value().isHostedBy(follower.node())
                && (progress(follower).isFitToLead() || stored.value().isInSync(follower.node()))
                && nodes.isSteady(follower)
                && isHealthy(follower, nodes, nowMillis)
                && progress(follower).endOffset() >= Math.max(highWatermark, epochStart);
    }

    private boolean isHealthy(Member member, Nodes nodes, long nowMillis) {
        return member.equals(self)
                || (nodes.isLive(member)
                        && !progress(member).lags(nowMillis, rules.maxLagMillis()));
    }

    private static boolean isLeaving(Member member, Nodes nodes) {
        return nodes.isLive(member) && !nodes.isSteady(member);
    }

    private Stream<Member> members() {
        List<Member> inSync = stored.value().inSync();
        return proposed.isEmpty()
                ? inSync.stream()
                : Stream.concat(inSync.stream(), proposed.get().inSync().stream());
    }

    private void trackMembers(long nowMillis) {
        members()
                .filter(m -> !m.equals(self))
                .forEach(
                        m ->
                                followers.computeIfAbsent(
                                        m, run -> new Progress(endOffset, nowMillis)));
    }

    private Progress progress(Member follower) {
        return requireNonNull(followers.get(follower));
    }
}
