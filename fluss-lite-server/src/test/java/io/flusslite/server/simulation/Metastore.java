package io.flusslite.server.simulation;

import static java.util.Objects.requireNonNull;

import io.flusslite.server.replication.Assignment;
import io.flusslite.server.replication.Member;
import io.flusslite.server.replication.NodeState;
import io.flusslite.server.replication.Nodes;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** ZooKeeper: sessions, conditional writes, and watches whose news may come late or not at all. */
final class Metastore {
    /** Everything stored, at one moment. {@code serial} rises with each change. */
    record View(long serial, Assignment.Stored assignment, Nodes nodes) {}

    private static final String NAME = "zookeeper";

    private final World world;
    private final Network network;
    private final SortedMap<Integer, NodeState> states = new TreeMap<>();
    private final SortedMap<Integer, Node> watchers = new TreeMap<>();
    private final long[] heardAtMillis = new long[Network.ZOOKEEPER];

    /** Leaders' proposals for the stored version, any of which may still land. */
    private final Set<Assignment> underWay = new LinkedHashSet<>();

    private View view =
            new View(
                    0,
                    new Assignment.Stored(
                            new Assignment(List.of(), Optional.empty(), -1, List.of()), -1),
                    Nodes.NONE);
    private @Nullable Member coordinator;
    private int coordinatorEpoch;

    Metastore(World world, Network network) {
        this.world = world;
        this.network = network;
    }

    View view() {
        return view;
    }

    Assignment assignment() {
        return view.assignment().value();
    }

    /** The stored assignment, and those that may replace it without anyone deciding again. */
    List<Assignment> possibleAssignments() {
        return Stream.concat(Stream.of(assignment()), underWay.stream()).toList();
    }

    void watch(Node node) {
        watchers.put(node.run.node(), node);
    }

    /** A new run, which replaces the session of the last one. */
    Member register(int id, boolean isWhole) {
        NodeState last =
                states.getOrDefault(
                        id, new NodeState(new Member(id, 0), "", 1, false, false, false, 0));
        Member run = new Member(id, last.run().start() + 1);
        heardAtMillis[id] = world.now();
        put(
                new NodeState(
                        run,
                        "",
                        isWhole ? last.wholeSince() : run.start(),
                        true,
                        false,
                        last.decommissioned(),
                        last.version() + 1));
        return run;
    }

    /** A round trip that keeps the session, or opens another, and brings the mirror up to date. */
    void ping(Node node, boolean leaving, long sentAtMillis) {
        NodeState state = state(node.run.node());
        if (!state.run().equals(node.run)) {
            return;
        }
        heardAtMillis[state.id()] = world.now();
        if (!state.live()) {
            world.note(node.run, Event.REGISTERED_AGAIN, "");
            if (world.has(Flaw.SEES_A_REGISTRATION_BEFORE_ITS_SESSION)) {
                put(changed(state, false, state.leaving(), state.version() + 1));
            }
            put(changed(state, true, state.leaving(), state.version() + 1));
        } else if (leaving && !state.leaving()) {
            put(changed(state, true, true, state.version()));
        }
        if (coordinator == null || !view.nodes().isLive(coordinator)) {
            coordinator = node.run;
            coordinatorEpoch++;
            world.note(node.run, Event.NEW_COORDINATOR, coordinatorEpoch);
        }
        View seen = view;
        int epoch = node.run.equals(coordinator) ? coordinatorEpoch : Coordinator.NO_EPOCH;
        if (world.has(Flaw.RENEWS_THE_LEASE_AHEAD_OF_THE_MIRROR)) {
            tell(node, () -> node.onSession(sentAtMillis, epoch));
            tell(node, () -> node.onView(seen));
        } else {
            tell(
                    node,
                    () -> {
                        node.onView(seen);
                        node.onSession(sentAtMillis, epoch);
                    });
        }
    }

    void expireSessions() {
        for (NodeState state : view.nodes().all()) {
            if (state.live() && world.now() - heardAtMillis[state.id()] > Cluster.SESSION_MILLIS) {
                world.note(state.run(), Event.SESSION_EXPIRED, "");
                closeSession(state.run());
            }
        }
    }

    void closeSession(Member run) {
        NodeState state = state(run.node());
        if (view.nodes().isLive(run)) {
            put(changed(state, false, state.leaving(), state.version()));
        }
    }

    void replaceCoordinator() {
        coordinator = null;
    }

    void decommission(int id) {
        NodeState state = state(id);
        world.note(NAME, Event.DECOMMISSIONED, id);
        put(
                new NodeState(
                        state.run(),
                        "",
                        state.wholeSince(),
                        state.live(),
                        state.leaving(),
                        true,
                        state.version() + 1));
    }

    /** Sends a leader's compare-and-set. */
    void propose(Member leader, Assignment.Stored next) {
        if (next.version() == view.assignment().version()) {
            underWay.add(next.value());
        }
        Event event =
                next.value().isLedBy(leader)
                        ? Event.CHANGED_IN_SYNC_SET
                        : next.value().leader().isPresent() ? Event.HANDED_OVER : Event.RESIGNED;
        network.send(leader.node(), Network.ZOOKEEPER, () -> compareAndSet(leader, event, next));
    }

    /** A coordinator's transaction, decided from {@code seen}. */
    void transact(Member writer, int epoch, View seen, Event event, Assignment next) {
        if (epoch != coordinatorEpoch) {
            world.note(writer, Event.COORDINATOR_FENCED, epoch);
        } else if (world.has(Flaw.ELECTS_WITHOUT_CHECKING_NODE_VERSIONS)
                || seen.assignment().value().inSync().stream()
                        .allMatch(m -> isUnchanged(m.node(), seen.nodes()))) {
            compareAndSet(writer, event, new Assignment.Stored(next, seen.assignment().version()));
        } else {
            world.note(writer, Event.REFUSED_FOR_NODE_VERSION, event);
        }
    }

    void create(Assignment first) {
        compareAndSet(
                NAME, Event.ELECTED, new Assignment.Stored(first, view.assignment().version()));
    }

    private void compareAndSet(Object writer, Event event, Assignment.Stored next) {
        if (next.version() != view.assignment().version()) {
            return;
        }
        world.note(writer, event, next.value());
        underWay.clear();
        View seen =
                new View(
                        view.serial() + 1,
                        new Assignment.Stored(next.value(), next.version() + 1),
                        view.nodes());
        view = seen;
        watchers.values().forEach(node -> tell(node, () -> node.onAssignment(seen)));
    }

    private void put(NodeState state) {
        states.put(state.id(), state);
        View seen = new View(view.serial() + 1, view.assignment(), new Nodes(states.values()));
        view = seen;
        watchers.values().forEach(node -> tell(node, () -> node.onNodes(seen)));
    }

    private void tell(Node node, Runnable news) {
        network.send(Network.ZOOKEEPER, node.run.node(), () -> node.handle(news));
    }

    private boolean isUnchanged(int id, Nodes seen) {
        return seen.find(id).filter(node -> node.version() == state(id).version()).isPresent();
    }

    private NodeState state(int id) {
        return requireNonNull(states.get(id));
    }

    private static NodeState changed(NodeState state, boolean live, boolean leaving, int version) {
        return new NodeState(
                state.run(),
                "",
                state.wholeSince(),
                live,
                leaving,
                state.decommissioned(),
                version);
    }
}
