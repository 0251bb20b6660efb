package io.flusslite.flink.source.simulation;

import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.filter.Filter;
import io.flusslite.common.protocol.CatalogMessages;
import io.flusslite.common.protocol.LeaseMessages;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.KeyEncoder;
import io.flusslite.flink.source.TestTables;
import io.flusslite.flink.source.enumerator.Scan;
import io.flusslite.flink.source.state.StartupMode;
import io.flusslite.flink.source.state.StateFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * One seeded history: up to three jobs read one table under one lease name, while it is written,
 * snapshotted and cut back, and everything that may go wrong does. Safety is checked as it goes,
 * mending and releasing after each calm spell, and exactness at the end.
 */
final class Simulation {
    private static final int STEPS = 600;
    private static final int MAX_JOBS = 3;
    private static final int MAX_BUCKETS = 6;
    private static final long RENEWAL_MILLIS = SimServer.LEASE_MILLIS / 3;

    final Fault fault;
    final SimServer server;
    final Scan scan;
    final KeyEncoder keys = TestTables.keys();
    final List<SimJob> jobs = new ArrayList<>();

    /** Every savepoint and completed checkpoint. Any may be restored, at any time. */
    final List<Checkpoint> savepoints = new ArrayList<>();

    private final Random random;
    private final Map<String, Integer> counts;
    private int runs;

    /** A history that adds to {@code counts} the situations that it meets. */
    Simulation(long seed, Fault fault, Map<String, Integer> counts) {
        this.fault = fault;
        this.counts = counts;
        random = new Random(new SplittableRandom(seed).nextLong());
        boolean keyed = random.nextInt(6) > 0;
        server = new SimServer(keyed ? TestTables.keyed(2) : TestTables.log(2));
        boolean bounded = random.nextInt(5) == 0;
        boolean latest = !keyed && !bounded && random.nextBoolean();
        scan =
                new Scan(
                        server.table,
                        latest ? StartupMode.LATEST : StartupMode.FULL,
                        OptionalLong.empty(),
                        bounded,
                        OptionalLong.of(500),
                        Long.MAX_VALUE,
                        OptionalLong.empty(),
                        Filter.EVERY_ROW);
    }

    void run() {
        for (BucketId bucket : server.buckets()) {
            IntStream.range(0, random.nextInt(16)).forEach(i -> server.write(bucket, random));
            server.takeSnapshot(bucket);
        }
        for (int step = 0; step < STEPS; step++) {
            if (jobs.isEmpty()) {
                startJob();
            } else if (random.nextInt(4) == 0) {
                stepWorld();
            } else {
                SimJob job = pick(jobs, random);
                unlessLogIsGone(job, () -> job.step(random));
            }
        }
        finish();
    }

    LeaseId newLease() {
        return new LeaseId("shared", fault == Fault.SHARE_ONE_RUN ? "run" : "run-" + runs++);
    }

    void count(String situation) {
        counts.merge(situation, 1, Integer::sum);
    }

    /** Lets the server act on a call. No job's protection may suffer by it (P2, P5). */
    Object execute(SimJob caller, Object request) {
        List<LeaseId> before = server.leaseIds();
        boolean endsClosedRun =
                request instanceof LeaseMessages.LetGo letGo
                        && server.lease(letGo.lease()).flatMap(l -> l.closedAt()).isPresent();
        Object answer = server.answer(request);
        if (request instanceof LeaseMessages.Renew renew) {
            caller.promises.onRenewal(renew.lease());
        }
        if (endsClosedRun) {
            // A job that is restoring and has not acquired yet is not running in P5's sense.
            excuseLosses(before, job -> job != caller);
        }
        if (!(request instanceof CatalogMessages.ListPartitions)) {
            jobs.forEach(job -> job.promises.requireHeld());
        }
        return answer;
    }

    static <T> T pick(List<T> items, Random random) {
        return items.get(random.nextInt(items.size()));
    }

    static <T extends Record> T stored(T state, Class<T> type) {
        return StateFormat.read(StateFormat.VERSION, StateFormat.write(state), type);
    }

    private void stepWorld() {
        BucketId bucket = pick(server.buckets(), random);
        int dice = random.nextInt(200);
        List<LeaseId> leases = server.leaseIds();
        if (dice < 65) {
            server.write(bucket, random);
        } else if (dice < 100) {
            server.takeSnapshot(bucket);
        } else if (dice < 125) {
            long end = server.bounds(bucket).endOffset();
            server.retire(bucket, random.nextInt(4) == 0 ? random.nextLong(end + 1) : 0);
        } else if (dice < 180) {
            server.nowMillis += dice == 179 ? SimServer.LEASE_MILLIS : random.nextInt(300);
            server.expireLeases();
            excuseLosses(leases, job -> true);
        } else if (dice < 184) {
            loseEverySnapshot();
        } else if (dice < 186 && server.buckets().size() < MAX_BUCKETS) {
            server.addPartition();
        } else if (dice == 186 && server.buckets().size() > 2) {
            server.dropPartition(bucket.partitionId());
        } else if (dice > 186 && dice < 191 && jobs.size() < MAX_JOBS) {
            startJob();
        } else if (dice == 191) {
            pick(jobs, random).end(random);
        } else if (dice == 192) {
            longCalm();
        } else if (dice > 192) {
            calm();
        }
    }

    /** An operator drops the leases, and the table moves on. */
    private void loseEverySnapshot() {
        List<LeaseId> leases = server.leaseIds();
        server.answer(new LeaseMessages.Drop("shared", Optional.empty()));
        excuseLosses(leases, job -> true);
        for (BucketId bucket : server.buckets()) {
            server.write(bucket, random);
            server.takeSnapshot(bucket);
        }
    }

    private void startJob() {
        Checkpoint from = null;
        if (!savepoints.isEmpty() && random.nextInt(5) > 0) {
            count("restore");
            from =
                    random.nextBoolean()
                            ? savepoints.get(savepoints.size() - 1)
                            : pick(savepoints, random);
        }
        jobs.add(new SimJob(this, from, random));
    }

    /**
     * Two renewal intervals in which every message arrives, and nothing is read or checkpointed.
     */
    private void calm() {
        for (int round = 0; round < 2; round++) {
            deliverAll();
            server.nowMillis += RENEWAL_MILLIS;
        }
        deliverAll();
        jobs.forEach(job -> job.promises.requireSettled());
    }

    /** Longer than a lease lasts. Running jobs keep theirs, and let go even without checkpoints. */
    private void longCalm() {
        calm();
        for (int round = 0; round < 4; round++) {
            server.nowMillis += RENEWAL_MILLIS;
            server.expireLeases();
            jobs.forEach(job -> job.promises.requireHeld());
            jobs.forEach(job -> job.run.readers.forEach(job::reportUntagged));
            deliverAll();
        }
        calm();
        if (!scan.bounded()) {
            jobs.forEach(job -> job.promises.requireReleasedAsRead());
        }
    }

    private void deliverAll() {
        for (SimJob job : jobs) {
            boolean delivered;
            do {
                delivered = job.deliverAll();
            } while (delivered);
        }
    }

    private void finish() {
        List.copyOf(jobs).stream().filter(SimJob::isStopping).forEach(j -> j.failGlobally(random));
        if (jobs.isEmpty()) {
            startJob();
        }
        // A reader may have to wait for a replacement of each of its snapshots in turn.
        for (int quiet = 0, round = 0; quiet < 2; round++) {
            if (round > 4 * MAX_BUCKETS) {
                throw new Broken("P4: the read goes round and round");
            }
            calm();
            boolean[] read = {false};
            for (SimJob job : List.copyOf(jobs)) {
                unlessLogIsGone(job, () -> read[0] |= job.readAll(random));
            }
            quiet = read[0] ? 0 : quiet + 1;
        }
        for (SimJob job : List.copyOf(jobs)) {
            job.promises.requireExact(scan);
            job.checkpointNow();
            calm();
            jobs.remove(job);
            job.close();
            if (scan.bounded() && server.lease(job.run.lease).isPresent()) {
                throw new Broken("P3: %s outlived its bounded read", job.run.lease);
            }
        }
    }

    /** P4: a job whose changelog is gone fails, and that is the only failure. */
    private void unlessLogIsGone(SimJob job, Runnable action) {
        try {
            action.run();
        } catch (FlussLiteException e) {
            boolean logIsGone =
                    job.run.readers.stream()
                            .flatMap(reader -> reader.positions().stream())
                            .filter(
                                    split ->
                                            e.getMessage()
                                                    .contains(
                                                            split.bucket()
                                                                    .describe(server.table.path())))
                            .anyMatch(
                                    split ->
                                            !server.exists(split.bucket())
                                                    || split.logOffset()
                                                            < server.bounds(split.bucket())
                                                                    .startOffset());
            if (e.code() != ErrorCode.OFFSET_OUT_OF_RANGE || !logIsGone) {
                throw e;
            }
            count("changelog gone");
            job.end(random);
        }
    }

    private void excuseLosses(List<LeaseId> before, Predicate<SimJob> mayLose) {
        for (LeaseId lease : before) {
            if (server.lease(lease).isEmpty()) {
                jobs.stream()
                        .filter(job -> mayLose.test(job) && job.promises.dependsOn(lease))
                        .forEach(job -> job.promises.excuse());
            }
        }
    }
}
