package io.flusslite.bench.workload;

import io.flusslite.bench.contender.Aim;
import io.flusslite.bench.contender.FlussLite;
import io.flusslite.bench.contender.ReplicatedTable;
import io.flusslite.bench.contender.Table;
import io.flusslite.bench.data.Checksum;
import io.flusslite.bench.process.Child;
import io.flusslite.bench.process.Patience;
import io.flusslite.bench.race.Drill;
import io.flusslite.bench.race.Workload.Trial;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * From the loss of the coordinator's node until leases and all of 10,000 buckets are served again.
 */
public final class Takeover implements Drill {
    private static final Duration TARGET = Duration.ofSeconds(10);

    /** So many that no bucket is left without files. */
    private static final int ROWS_PER_BUCKET = 20;

    /** Each question makes the coordinator go through every bucket. */
    private static final Duration STATUS_PAUSE = Duration.ofMillis(100);

    @Override
    public String name() {
        return "takeover";
    }

    @Override
    public Aim aim() {
        return Aim.TAKEOVER;
    }

    @Override
    public List<Goal> goals() {
        return List.of(
                new Goal("takeover-stop", TARGET),
                new Goal("takeover-kill", TARGET),
                new Goal("takeover-expired", TARGET));
    }

    @Override
    public List<Integer> sizes() {
        return List.of(10_000);
    }

    @Override
    public String sizeUnit() {
        return "buckets";
    }

    @Override
    public Trial prepare(FlussLite cluster, int buckets) {
        ReplicatedTable table =
                cluster.createReplicatedTable(NarrowRows.LAYOUT, Table.Kind.LOG, buckets);
        Checksum log = NarrowRows.load(table, buckets * ROWS_PER_BUCKET);
        table.acquireLease();
        return new Trial() {
            @Override
            public List<Duration> run() {
                Outage stop = outage(cluster, table, log.rows(), Child::terminate);
                Outage kill = outage(cluster, table, log.rows(), Child::kill);
                return List.of(stop.sinceSignal, kill.sinceSignal, kill.sinceSessionEnd);
            }

            @Override
            public void close() {
                try (table) {
                    table.verifyLog(log);
                }
            }
        };
    }

    private record Outage(Duration sinceSignal, Duration sinceSessionEnd) {}

    private static Outage outage(
            FlussLite cluster, ReplicatedTable table, long rows, Consumer<Child> fault) {
        int id = table.coordinator();
        Child victim = cluster.node(id);
        long signalNanos = System.nanoTime();
        CompletableFuture<Void> gone = Patience.begin(() -> fault.accept(victim));
        long[] lastUpNanos = {signalNanos};
        CompletableFuture<Void> sessionEnd =
                Patience.begin(
                        () ->
                                Patience.until(
                                        "the session of node " + id + " to end",
                                        () -> {
                                            long askedNanos = System.nanoTime();
                                            boolean up = table.isSeenAsUp(id);
                                            lastUpNanos[0] = up ? askedNanos : lastUpNanos[0];
                                            return !up;
                                        }));
        Patience.until(
                "another coordinator and other leaders",
                STATUS_PAUSE,
                () -> table.isLedWithout(id));
        table.renewLease();
        long served = table.logRows();
        long endNanos = System.nanoTime();
        if (served != rows) {
            throw new IllegalStateException(
                    "Wrong result: the leaders have %d of %d rows.".formatted(served, rows));
        }
        Patience.join(CompletableFuture.allOf(gone, sessionEnd));
        victim.relaunch();
        table.awaitHealthy();
        return new Outage(
                Duration.ofNanos(endNanos - signalNanos),
                Duration.ofNanos(endNanos - lastUpNanos[0]));
    }
}
