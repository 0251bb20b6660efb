package io.flusslite.e2e.faults;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.protocol.ClusterMessages;
import io.flusslite.e2e.cluster.ProxiedCluster;
import io.flusslite.testkit.Folders;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;

/**
 * Faults, one after another, under a {@link Workload}. The seed fixes their order and aim and what
 * is written, but not the timing.
 *
 * @param folder gets the nodes' data and logs, and is kept only if the run fails
 */
record FaultRun(long seed, long maxFaults, Duration maxTime, Path folder, PrintStream out) {
    private static final Map<String, String> OPTIONS =
            Map.of(
                    "zookeeper.client.session-timeout",
                    Injector.SESSION_TIMEOUT.toMillis() + "ms",
                    "log.replica.max-lag-time",
                    Injector.MAX_LAG.toMillis() + "ms",
                    "kv.snapshot.interval",
                    "2s",
                    "remote.log.delete-delay",
                    "10s");

    /** Returns how often each fault has passed, or throws at the first that does not. */
    Map<Fault, Integer> run() throws Exception {
        Random random = new Random(seed);
        Map<Fault, Integer> passed;
        try (ProxiedCluster cluster = new ProxiedCluster(folder, OPTIONS);
                Workload workload = new Workload(cluster, random)) {
            long start = System.nanoTime();
            passed = injectFaults(cluster, workload, random);
            workload.finish();
            out.printf(
                    Locale.ROOT,
                    "%nPassed %d faults in %.0f s with seed %d.%n",
                    passed.values().stream().mapToInt(count -> count).sum(),
                    since(start).toMillis() / 1e3,
                    seed);
            passed.forEach((fault, count) -> out.printf(Locale.ROOT, "%6d  %s%n", count, fault));
            out.printf(
                    Locale.ROOT,
                    "Checked %,d acknowledged writes, Flink's copy of each, and %,d lookups at single nodes. No anomaly.%n",
                    workload.acknowledgedWrites(),
                    workload.answeredProbes());
        } catch (Exception | AssertionError e) {
            throw new AssertionError(
                    "The run with seed %d failed. The nodes' logs and data are in %s. %s"
                            .formatted(seed, folder.toAbsolutePath(), e.getMessage()),
                    e);
        }
        Folders.delete(folder);
        return passed;
    }

    private Map<Fault, Integer> injectFaults(
            ProxiedCluster cluster, Workload workload, Random random) {
        Injector injector = new Injector(cluster, workload);
        injector.awaitHealthy();
        Map<Fault, Integer> passed = new EnumMap<>(Fault.class);
        List<Fault> due = new ArrayList<>();
        long start = System.nanoTime();
        for (long number = 1;
                number <= maxFaults && since(start).compareTo(maxTime) < 0;
                number++) {
            if (due.isEmpty()) {
                due.addAll(List.of(Fault.values()));
                Collections.shuffle(due, random);
            }
            Fault fault = due.remove(0);
            Aim aim = aim(cluster.client(), workload, random);
            // The line is begun first, so that a failure shows its fault.
            out.printf(
                    Locale.ROOT,
                    "%4d  %tT.%<tL  %-22s  %-32s",
                    number,
                    System.currentTimeMillis(),
                    fault,
                    fault.isAimed() ? aim : "");
            out.flush();
            long faultStart = System.nanoTime();
            injector.inject(fault, aim.node());
            out.printf(Locale.ROOT, "%5.1f s%n", since(faultStart).toMillis() / 1e3);
            passed.merge(fault, 1, Integer::sum);
        }
        return passed;
    }

    private record Aim(int node, String role) {
        @Override
        public String toString() {
            return "node " + node + ", " + role;
        }
    }

    /** The coordinator one time in three, and otherwise the leader of a bucket that is probed. */
    private static Aim aim(FlussLiteClient client, Workload workload, Random random) {
        int bucket = random.nextInt(CheckedTable.BUCKETS);
        if (random.nextInt(3) == 0) {
            return new Aim(client.cluster().status().coordinator(), "the coordinator");
        }
        int leader =
                workload.eventually("the bucket has a leader")
                        .until(
                                () ->
                                        client.cluster()
                                                .buckets(workload.keyedTable())
                                                .get(bucket)
                                                .leader(),
                                node -> node != ClusterMessages.NO_NODE);
        return new Aim(leader, "the leader of bucket " + bucket);
    }

    private static Duration since(long nanos) {
        return Duration.ofNanos(System.nanoTime() - nanos);
    }
}
