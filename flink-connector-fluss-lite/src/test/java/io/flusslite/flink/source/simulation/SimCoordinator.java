package io.flusslite.flink.source.simulation;

import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.flink.source.enumerator.Effect;
import io.flusslite.flink.source.enumerator.Enumerator;
import io.flusslite.flink.source.enumerator.LeaseTerms;
import io.flusslite.flink.source.state.EnumeratorState;
import io.flusslite.flink.source.state.Hold;
import io.flusslite.flink.source.state.Report;
import io.flusslite.flink.source.state.Split;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;

/** One run of the real enumerator, with what Flink keeps around it and its call to the server. */
final class SimCoordinator {
    final LeaseId lease;
    final Enumerator enumerator;
    final List<SimReader> readers = new ArrayList<>();

    /** The checkpoints that are complete, and of which the enumerator has not heard yet. */
    final List<Checkpoint> unnotified = new ArrayList<>();

    /** The newest checkpoint that this run was restored from or has heard of. */
    Checkpoint known;

    boolean snapshottedAny;
    boolean heardOfCompletion;
    long lastTriggerMillis;

    /** What was assigned, with the checkpoint that had last been triggered then. */
    record Assignment(long afterCheckpoint, int subtask, Split split) {}

    final List<Assignment> assignments = new ArrayList<>();

    private final Simulation world;
    private final SimJob job;
    private final Set<Integer> registered = new TreeSet<>();
    private final Set<Integer> heard = new TreeSet<>();
    private final List<Map.Entry<Integer, Report>> taggedReports = new ArrayList<>();
    private Effect.Call<?, ?> call;
    private Object answer;

    SimCoordinator(Simulation world, SimJob job, int parallelism, Checkpoint restored) {
        this.world = world;
        this.job = job;
        lease = world.newLease();
        known = restored;
        lastTriggerMillis = now();
        Optional<EnumeratorState> state =
                Optional.ofNullable(restored)
                        .map(from -> Simulation.stored(from.enumerator, EnumeratorState.class));
        LeaseTerms terms = new LeaseTerms(lease, "simulation", OptionalLong.empty());
        enumerator = new Enumerator(world.scan, terms, parallelism, state, now());
        for (int subtask = 0; subtask < parallelism; subtask++) {
            readers.add(start(new Effect.Attempt(subtask, 0), restored));
        }
    }

    /** Does what the enumerator decides. */
    void decide() {
        for (Effect effect : enumerator.decide(registered, now())) {
            if (effect instanceof Effect.Call<?, ?> next) {
                call = next;
            } else if (effect instanceof Effect.Assign assign) {
                for (Split split : assign.splits()) {
                    assignments.add(new Assignment(job.lastTriggered, assign.subtask(), split));
                }
                send(assign.subtask(), assign);
                job.promises.requireHeld();
            } else if (effect instanceof Effect.NoMoreSplits done) {
                send(done.subtask(), done);
            } else if (effect instanceof Effect.Replace replace
                    && readers.get(replace.reader().subtask()).attempt.equals(replace.reader())) {
                send(replace.reader().subtask(), replace);
            }
        }
    }

    /** Delivers the next message from a reader. */
    void hear(SimReader reader) {
        Object message = reader.outbox.remove();
        int subtask = reader.attempt.subtask();
        if (message instanceof Hold lost) {
            enumerator.onSnapshotLost(reader.attempt, lost);
        } else if (message instanceof Report report) {
            hear(subtask, report);
        } else {
            registered.add(subtask);
            enumerator.onReaderAdded(subtask);
        }
        decide();
    }

    void notifyComplete(Checkpoint checkpoint) {
        unnotified.remove(checkpoint);
        if (world.fault == Fault.APPLY_OLDER_REPORTS) {
            for (var sent : taggedReports) {
                Report old = sent.getValue();
                if (old.checkpointId().getAsLong() < checkpoint.id) {
                    OptionalLong tag = OptionalLong.of(checkpoint.id);
                    Report retagged = new Report(tag, false, old.holds(), old.finished());
                    enumerator.onReport(sent.getKey(), retagged, now());
                }
            }
        }
        enumerator.onCheckpointComplete(checkpoint.id);
        heardOfCompletion = true;
        known = known == null || known.id < checkpoint.id ? checkpoint : known;
        decide();
    }

    /** Restarts one reader from a checkpoint, and returns what it was given after that. */
    void restart(int subtask, Checkpoint restored) {
        registered.remove(subtask);
        heard.remove(subtask);
        long id = restored == null ? 0 : restored.id;
        List<Assignment> lost =
                assignments.stream()
                        .filter(a -> a.subtask() == subtask && a.afterCheckpoint() >= id)
                        .toList();
        assignments.removeAll(lost);
        int attempt = readers.get(subtask).attempt.number() + 1;
        readers.set(subtask, start(new Effect.Attempt(subtask, attempt), restored));
        enumerator.onSplitsReturned(lost.stream().map(Assignment::split).toList());
        decide();
    }

    /** Takes the call to the server, or its answer back. Returns whether there was one. */
    boolean advanceCall() {
        if (call == null) {
            return false;
        }
        if (answer == null) {
            answer = world.execute(job, call.request());
        } else {
            Effect.Call<?, ?> answered = call;
            Object arrived = answer;
            call = null;
            answer = null;
            deliver(answered, arrived);
            decide();
            if (call == null && heard.size() == readers.size()) {
                job.promises.onAcquired();
            }
        }
        return true;
    }

    /** Loses the call, before the server has seen it or after. */
    void loseCall() {
        if (call != null) {
            world.count(answer == null ? "lost request" : "lost answer");
            enumerator.onFailure(
                    call, new FlussLiteException(ErrorCode.UNAVAILABLE, "lost"), now());
            call = null;
            answer = null;
        }
    }

    /** Awaits the call in flight, and makes the last ones. */
    void close() {
        if (call != null) {
            deliver(call, answer == null ? world.execute(job, call.request()) : answer);
        }
        enumerator.close(now()).forEach(last -> world.execute(job, last.request()));
    }

    private void hear(int subtask, Report report) {
        if (report.checkpointId().isPresent()) {
            taggedReports.add(Map.entry(subtask, report));
        } else if (!report.recovered() && now() - lastTriggerMillis >= SimServer.LEASE_MILLIS) {
            job.promises.onUncheckpointedRelease();
        }
        if (report.recovered()) {
            heard.add(subtask);
        }
        enumerator.onReport(subtask, report, now());
        if (world.fault == Fault.ACKNOWLEDGE_FINISHES && !report.finished().isEmpty()) {
            send(subtask, "an acknowledgement");
        }
    }

    private void send(int subtask, Object event) {
        if (!registered.contains(subtask)) {
            throw new Broken("%s went to a reader that is not registered", event);
        }
        readers.get(subtask).inbox.add(event);
    }

    private <R> void deliver(Effect.Call<?, R> answered, Object arrived) {
        enumerator.onAnswer(answered, answered.api().response().cast(arrived));
    }

    private SimReader start(Effect.Attempt attempt, Checkpoint restored) {
        return new SimReader(
                world,
                attempt,
                restored == null ? List.of() : restored.readers.get(attempt.subtask()));
    }

    private long now() {
        return world.server.nowMillis;
    }
}
