package io.flusslite.testkit.junit;

import io.flusslite.common.admin.HeldBucket;
import io.flusslite.common.admin.LeaseInfo;
import io.flusslite.common.api.PublicApi;
import io.flusslite.common.table.TablePath;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A lease that a test expects on a table. What is not said may be anything.
 *
 * <pre>{@code orders.awaitLeases(Lease.closed().holdingSnapshots(4));}</pre>
 */
@PublicApi
public final class Lease {
    private enum State {
        OPEN,
        CLOSED,
        PIN
    }

    private final State state;
    private final Optional<String> name;
    private final OptionalInt snapshots;

    private Lease(State state, Optional<String> name, OptionalInt snapshots) {
        this.state = state;
        this.name = name;
        this.snapshots = snapshots;
    }

    /** One whose job has not ended, as far as the server knows. */
    public static Lease open() {
        return new Lease(State.OPEN, Optional.empty(), OptionalInt.empty());
    }

    /** One whose job has ended, and which goes on holding for a restore. */
    public static Lease closed() {
        return new Lease(State.CLOSED, Optional.empty(), OptionalInt.empty());
    }

    /** One source's part of a savepoint's pin, which is neither open nor closed. */
    public static Lease pin() {
        return new Lease(State.PIN, Optional.empty(), OptionalInt.empty());
    }

    /** With the name that the source's {@code setLeaseId} gives. */
    public Lease named(String leaseId) {
        return new Lease(state, Optional.of(leaseId), snapshots);
    }

    /** Holding a snapshot of exactly this many of the table's buckets. */
    public Lease holdingSnapshots(int count) {
        return new Lease(state, name, OptionalInt.of(count));
    }

    public Lease holdingOnlyLog() {
        return holdingSnapshots(0);
    }

    @Override
    public String toString() {
        return state.name().toLowerCase(Locale.ROOT)
                + name.map(id -> ", named '" + id + "'").orElse("")
                + (snapshots.isEmpty()
                        ? ""
                        : snapshots.getAsInt() == 0
                                ? ", holding only log"
                                : ", holding " + snapshots.getAsInt() + " snapshot(s)");
    }

    /** What a lease holds of one table. */
    static Stream<HeldBucket> entries(LeaseInfo lease, TablePath table) {
        return lease.tables().stream()
                .filter(held -> held.table().equals(table))
                .flatMap(held -> held.buckets().stream());
    }

    /** A line for each lease that has no partner on the other side; none if they all pair up. */
    static List<String> differences(List<Lease> expected, List<LeaseInfo> actual, TablePath table) {
        List<Lease> found =
                actual.stream()
                        .map(
                                lease ->
                                        new Lease(
                                                stateOf(lease),
                                                Optional.of(lease.id().name()),
                                                OptionalInt.of(
                                                        (int)
                                                                entries(lease, table)
                                                                        .filter(
                                                                                entry ->
                                                                                        entry.snapshotId()
                                                                                                .isPresent())
                                                                        .count())))
                        .toList();
        Map<Integer, Lease> partners = new HashMap<>();
        List<String> lines = new ArrayList<>();
        for (Lease lease : expected) {
            if (!lease.pairUp(found, partners, new HashSet<>())) {
                lines.add("missing: " + lease);
            }
        }
        for (int i = 0; i < found.size(); i++) {
            if (!partners.containsKey(i)) {
                lines.add("unexpected: %s (of %s)".formatted(found.get(i), actual.get(i).owner()));
            }
        }
        return lines;
    }

    /** A vague expectation gives way, so that it does not take the only lease that fits another. */
    private boolean pairUp(List<Lease> found, Map<Integer, Lease> partners, Set<Integer> tried) {
        for (int i = 0; i < found.size(); i++) {
            if (admits(found.get(i)) && tried.add(i)) {
                Lease rival = partners.get(i);
                if (rival == null || rival.pairUp(found, partners, tried)) {
                    partners.put(i, this);
                    return true;
                }
            }
        }
        return false;
    }

    private static State stateOf(LeaseInfo lease) {
        if (lease.pin()) {
            return State.PIN;
        }
        return lease.closed() ? State.CLOSED : State.OPEN;
    }

    private boolean admits(Lease found) {
        return state == found.state
                && (name.isEmpty() || name.equals(found.name))
                && (snapshots.isEmpty() || snapshots.equals(found.snapshots));
    }
}
