package io.flusslite.flink.source.simulation;

import io.flusslite.common.table.BucketId;
import io.flusslite.flink.source.state.EnumeratorState;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** One Flink job: its checkpoints, its failovers, and the runs of its enumerator. */
final class SimJob {
    private static final int MAX_PENDING = 3;

    final Promises promises;
    final boolean checkpointing;
    SimCoordinator run;

    /** What a failover goes back to: a completed checkpoint, the job's savepoint, or null. */
    Checkpoint recovery;

    long lastTriggered;
    Map<BucketId, Long> endsAtStart = new TreeMap<>();

    private final Simulation world;
    private final List<Checkpoint> pending = new ArrayList<>();

    SimJob(Simulation world, Checkpoint savepoint, Random random) {
        this.world = world;
        checkpointing = random.nextInt(5) > 0;
        recovery = savepoint;
        promises = new Promises(world.server, this);
        if (savepoint == null) {
            SimServer server = world.server;
            server.buckets().forEach(b -> endsAtStart.put(b, server.bounds(b).endOffset()));
        } else {
            endsAtStart = savepoint.endsAtStart;
            lastTriggered = savepoint.id;
            promises.excuse(); // Nothing promises that its leases are still there.
        }
        startRun(random);
    }

    void step(Random random) {
        SimReader reader = Simulation.pick(run.readers, random);
        int dice = random.nextInt(1_000);
        if (dice < 210) {
            run.decide();
            run.advanceCall();
        } else if (dice < 390 && !reader.outbox.isEmpty()) {
            run.hear(reader);
        } else if (dice < 540 && !reader.inbox.isEmpty()) {
            reader.receive();
        } else if (dice < 790) {
            if (random.nextInt(3) == 0 || !reader.emit()) {
                reader.fetch(random);
            }
        } else if (dice < 830) {
            trigger(checkpointing ? Checkpoint.Kind.CHECKPOINT : Checkpoint.Kind.SAVEPOINT);
        } else if (dice < 900) {
            completeOne(random);
        } else if (dice < 940 && !run.unnotified.isEmpty()) {
            run.notifyComplete(Simulation.pick(run.unnotified, random));
        } else if (dice >= 940) {
            disturb(reader, random);
        }
    }

    private void disturb(SimReader reader, Random random) {
        switch (random.nextInt(14)) {
            case 0 -> abortUnlessStopping();
            case 1 -> run.unnotified.clear();
            case 2, 3 -> run.loseCall();
            case 4, 5 -> failRegion(reader);
            case 6 -> failGlobally(random);
            case 7, 8 -> trigger(Checkpoint.Kind.SAVEPOINT);
            case 9 -> trigger(Checkpoint.Kind.STOP);
            case 10 -> reader.pauseOne(random);
            case 11 -> reader.resumeAll();
            default -> reportUntagged(reader);
        }
    }

    void reportUntagged(SimReader reader) {
        if (!world.scan.bounded()) {
            reader.reportUntagged();
        }
    }

    /** Delivers every message and answers every call. Returns whether there was any. */
    boolean deliverAll() {
        boolean any = false;
        run.decide();
        for (SimReader reader : run.readers) {
            any |= !reader.inbox.isEmpty() || !reader.outbox.isEmpty();
            while (!reader.inbox.isEmpty()) {
                reader.receive();
            }
            while (!reader.outbox.isEmpty()) {
                run.hear(reader);
            }
        }
        while (run.advanceCall()) {
            any = true;
        }
        return any;
    }

    /** Reads all that can be read now. Returns whether there was anything. */
    boolean readAll(Random random) {
        boolean any = false;
        for (SimReader reader : run.readers) {
            reader.resumeAll();
            while (reader.emit() || reader.fetch(random)) {
                any = true;
            }
        }
        return any;
    }

    boolean isStopping() {
        return pending.stream().anyMatch(checkpoint -> checkpoint.kind == Checkpoint.Kind.STOP);
    }

    /** Takes one checkpoint with nothing going wrong. */
    void checkpointNow() {
        abortPending();
        trigger(Checkpoint.Kind.CHECKPOINT);
        deliverAll();
        complete(pending.get(0));
        run.notifyComplete(recovery);
    }

    /** Ends the job in good order, or as a crash does. */
    void end(Random random) {
        world.jobs.remove(this);
        if (random.nextInt(4) > 0) {
            close();
        }
    }

    void close() {
        run.close();
        promises.onClosed();
    }

    void failGlobally(Random random) {
        world.count("global failover");
        abortPending();
        promises.beforeGlobalFailover();
        if (random.nextInt(5) > 0) {
            close();
        }
        startRun(random);
    }

    private void startRun(Random random) {
        int parallelism = 1 + random.nextInt(3);
        recovery = recovery == null ? null : recovery.rescaled(parallelism);
        run = new SimCoordinator(world, this, parallelism, recovery);
        promises.onRunStarted();
    }

    private void failRegion(SimReader reader) {
        if (!isStopping()) {
            world.count("regional failover");
            abortPending();
            promises.beforeRollback();
            run.restart(reader.attempt.subtask(), recovery);
        }
    }

    private void trigger(Checkpoint.Kind kind) {
        if (pending.size() < MAX_PENDING && !isStopping()) {
            long id = ++lastTriggered;
            run.lastTriggerMillis = world.server.nowMillis;
            run.snapshottedAny = true;
            EnumeratorState state = run.enumerator.snapshot(id, run.lastTriggerMillis);
            Checkpoint checkpoint = new Checkpoint(id, kind, state, endsAtStart);
            pending.add(checkpoint);
            // Events that follow the enumerator's snapshot reach a reader only after its own.
            run.readers.forEach(reader -> reader.inbox.add(checkpoint));
        }
    }

    private void completeOne(Random random) {
        List<Checkpoint> ready =
                pending.stream().filter(c -> c.readers.size() == run.readers.size()).toList();
        if (!ready.isEmpty()) {
            complete(Simulation.pick(ready, random));
        }
    }

    private void complete(Checkpoint checkpoint) {
        pending.remove(checkpoint);
        world.savepoints.add(checkpoint);
        if (checkpoint.kind == Checkpoint.Kind.SAVEPOINT) {
            return;
        }
        pending.removeIf(older -> older.id < checkpoint.id);
        recovery = checkpoint;
        run.assignments.removeIf(assignment -> assignment.afterCheckpoint() < checkpoint.id);
        run.unnotified.add(checkpoint);
        run.readers.forEach(SimReader::onCheckpointComplete);
        if (checkpoint.kind == Checkpoint.Kind.STOP) {
            world.count("stop with savepoint");
            run.notifyComplete(checkpoint);
            world.jobs.remove(this);
            close();
        }
    }

    /** A stop has halted some readers already, so only a global failover aborts it. */
    private void abortUnlessStopping() {
        if (!isStopping()) {
            abortPending();
        }
    }

    private void abortPending() {
        for (Checkpoint checkpoint : List.copyOf(pending)) {
            pending.remove(checkpoint);
            run.enumerator.onCheckpointAborted(checkpoint.id);
        }
    }
}
