package io.flusslite.bench.workload;

import io.flusslite.bench.contender.Aim;
import io.flusslite.bench.contender.FlussLite;
import io.flusslite.bench.contender.ReplicatedTable;
import io.flusslite.bench.contender.Table;
import io.flusslite.bench.data.Checksum;
import io.flusslite.bench.data.Row;
import io.flusslite.bench.process.Child;
import io.flusslite.bench.process.Patience;
import io.flusslite.bench.race.Drill;
import io.flusslite.bench.race.Workload.Trial;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** The longest that a steady writer to a primary-key table waits when a node stops or is killed. */
public final class Failover implements Drill {
    /** The odds that these miss one of 6 buckets are 1 in 10 million. */
    private static final int KEYS_PER_WRITE = 100;

    private static final Duration PAUSE = Duration.ofMillis(10);

    /** How long the writer runs before the signal, and after the writes have resumed. */
    private static final Duration MARGIN = Duration.ofSeconds(1);

    @Override
    public String name() {
        return "failover";
    }

    @Override
    public Aim aim() {
        return Aim.FAILOVER;
    }

    @Override
    public List<Goal> goals() {
        return List.of(
                new Goal("failover-stop", Duration.ofSeconds(1)),
                new Goal("failover-kill", Aim.SESSION_TIMEOUT.plusSeconds(2)));
    }

    @Override
    public List<Integer> sizes() {
        return List.of(100_000, 5_000_000);
    }

    @Override
    public String sizeUnit() {
        return "keys";
    }

    @Override
    public Trial prepare(FlussLite cluster, int keys) {
        return new Updates(cluster, keys);
    }

    /** Changes rows that exist, so the changelog is right only if each new leader has them all. */
    private static final class Updates implements Trial {
        private final FlussLite cluster;
        private final ReplicatedTable table;
        private final int[] versions;
        private final Random random = new Random(1);
        private Checksum changelog;

        Updates(FlussLite cluster, int keys) {
            this.cluster = cluster;
            table =
                    cluster.createReplicatedTable(
                            NarrowRows.LAYOUT, Table.Kind.PRIMARY_KEY, Aim.FAILOVER.buckets());
            versions = new int[keys];
            changelog = NarrowRows.load(table, keys);
        }

        @Override
        public List<Duration> run() {
            return List.of(longestGap(Child::terminate), longestGap(Child::kill));
        }

        @Override
        public void close() {
            try (table) {
                table.verifyLog(changelog);
            }
        }

        private Duration longestGap(Consumer<Child> fault) {
            // The worst node to lose: another must take over as coordinator before it can elect.
            Child victim = cluster.node(table.coordinator());
            writeFor(MARGIN);
            CompletableFuture<Void> gone = Patience.begin(() -> fault.accept(victim));
            long during = writeUntil(gone::isDone);
            Patience.join(gone);
            long longest = Math.max(during, Math.max(write(), writeFor(MARGIN)));
            victim.relaunch();
            table.awaitHealthy();
            return Duration.ofNanos(longest);
        }

        private long writeFor(Duration time) {
            long startNanos = System.nanoTime();
            return writeUntil(() -> System.nanoTime() - startNanos > time.toNanos());
        }

        private long writeUntil(BooleanSupplier enough) {
            long longest = 0;
            while (!enough.getAsBoolean()) {
                longest = Math.max(longest, write());
            }
            return longest;
        }

        /**
         * Pauses and writes to every bucket. Gives the nanoseconds since the last acknowledgement.
         */
        private long write() {
            long startNanos = System.nanoTime();
            List<Row> before = new ArrayList<>();
            List<Row> after = new ArrayList<>();
            for (int key :
                    random.ints(0, versions.length).distinct().limit(KEYS_PER_WRITE).toArray()) {
                before.add(NarrowRows.of(key, versions[key]));
                after.add(NarrowRows.of(key, ++versions[key]));
            }
            changelog = changelog.plus(Load.updates(before, after));
            LockSupport.parkNanos(PAUSE.toNanos());
            table.write(after);
            return System.nanoTime() - startNanos;
        }
    }
}
