package io.flusslite.flink.source;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.Empty;
import io.flusslite.common.protocol.LeaseMessages;
import io.flusslite.common.time.Monotonic;
import io.flusslite.flink.job.FlinkMetric;
import io.flusslite.flink.job.JobFailures;
import io.flusslite.flink.source.SourceEvents.NothingToReadEvent;
import io.flusslite.flink.source.SourceEvents.SnapshotLostEvent;
import io.flusslite.flink.source.SourceEvents.SnapshotReplacedEvent;
import io.flusslite.flink.source.SourceEvents.SplitFinishedEvent;
import io.flusslite.flink.source.enumerator.Effect;
import io.flusslite.flink.source.enumerator.Enumerator;
import io.flusslite.flink.source.enumerator.LeaseTerms;
import io.flusslite.flink.source.state.EnumeratorState;
import io.flusslite.flink.source.state.Split;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.apache.flink.api.connector.source.SupportsHandleExecutionAttemptSourceEvent;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.SimpleCounter;
import org.apache.flink.metrics.groups.SplitEnumeratorMetricGroup;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Connects an {@link Enumerator} to Flink and to the server. Everything runs on the coordinator
 * thread, which never waits for the network, except {@link #close}, which Flink calls from another.
 */
final class FlussLiteEnumerator
        implements SplitEnumerator<FlussLiteSplit, EnumeratorCheckpoint>,
                SupportsHandleExecutionAttemptSourceEvent {
    private static final Logger LOG = LoggerFactory.getLogger(FlussLiteEnumerator.class);
    private static final long TICK_MILLIS = 100;
    private static final long CLOSE_TIMEOUT_MILLIS = 10_000;
    private static final Set<Api<?, ?>> LISTINGS = Set.of(Api.LIST_PARTITIONS, Api.LIST_OFFSETS);

    private final SourceConfig config;
    private final SplitEnumeratorContext<FlussLiteSplit> context;
    private final Optional<EnumeratorCheckpoint> restored;
    private final FlussLiteClient client;
    private final Counter failedLeaseCalls = new SimpleCounter();

    private @Nullable Enumerator core;
    private CompletableFuture<?> lastCall = CompletableFuture.completedFuture(null);
    private volatile @Nullable Thread coordinatorThread;
    private volatile boolean closing;
    private volatile long unassignedSplits;

    FlussLiteEnumerator(
            SourceConfig config,
            SplitEnumeratorContext<FlussLiteSplit> context,
            Optional<EnumeratorCheckpoint> restored) {
        this.config = config;
        this.context = context;
        this.restored = restored;
        client = config.connectEnumerator();
    }

    @Override
    public void start() {
        coordinatorThread = Thread.currentThread();
        SplitEnumeratorMetricGroup metrics = context.metricGroup();
        metrics.counter(FlinkMetric.FAILED_LEASE_CALLS.exposedName(), failedLeaseCalls);
        metrics.setUnassignedSplitsGauge(() -> unassignedSplits);
        loadWhatCloseNeeds();
        handle(enumerator -> {});
        context.callAsync(
                () -> TICK_MILLIS, (tick, none) -> handle(enumerator -> {}), 0, TICK_MILLIS);
    }

    @Override
    public void addReader(int subtask) {
        handle(enumerator -> enumerator.onReaderAdded(subtask));
    }

    @Override
    public void handleSplitRequest(int subtask, @Nullable String hostname) {
        // Readers do not ask: splits are pushed to them.
    }

    @Override
    public void addSplitsBack(List<FlussLiteSplit> splits, int subtask) {
        List<Split> returned = splits.stream().map(FlussLiteSplit::position).toList();
        handle(enumerator -> enumerator.onSplitsReturned(returned));
    }

    @Override
    public void handleSourceEvent(int subtask, SourceEvent event) {
        // Flink calls this form when a subtask has one attempt at a time.
        attemptsOf(subtask).forEach(attempt -> handleSourceEvent(subtask, attempt, event));
    }

    @Override
    public void handleSourceEvent(int subtask, int attempt, SourceEvent event) {
        if (event instanceof SplitFinishedEvent finished) {
            handle(
                    enumerator ->
                            enumerator.onReport(subtask, finished.report(), Monotonic.nowMillis()));
        } else if (event instanceof SnapshotLostEvent lost) {
            Effect.Attempt reader = new Effect.Attempt(subtask, attempt);
            handle(enumerator -> enumerator.onSnapshotLost(reader, lost.lost()));
        }
    }

    @Override
    public synchronized EnumeratorCheckpoint snapshotState(long checkpointId) {
        return EnumeratorCheckpoint.of(core().snapshot(checkpointId, Monotonic.nowMillis()));
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) {
        handle(enumerator -> enumerator.onCheckpointComplete(checkpointId));
    }

    @Override
    public void notifyCheckpointAborted(long checkpointId) {
        handle(enumerator -> enumerator.onCheckpointAborted(checkpointId));
    }

    /** Leaves the lease as a restore needs it, or drops it. If that fails, the lease expires. */
    @Override
    public void close() {
        long deadlineMillis = Monotonic.nowMillis() + CLOSE_TIMEOUT_MILLIS;
        try (client) {
            awaitQuietly(stopCalling(), deadlineMillis);
            if (coordinatorThread != null && !Thread.currentThread().equals(coordinatorThread)) {
                // The last checkpoint's notification may still be queued there.
                awaitQuietly(
                        CompletableFuture.runAsync(() -> {}, context::runInCoordinatorThread),
                        deadlineMillis);
            }
            for (Effect.Call<?, ?> call : lastCalls()) {
                awaitQuietly(send(call), deadlineMillis);
            }
        }
    }

    private synchronized CompletableFuture<?> stopCalling() {
        closing = true;
        return lastCall;
    }

    private synchronized List<Effect.Call<?, ?>> lastCalls() {
        return core == null ? List.of() : core.close(Monotonic.nowMillis());
    }

    /** Passes an event on, and does what follows from it. */
    private synchronized void handle(Consumer<Enumerator> event) {
        try {
            Enumerator enumerator = core();
            event.accept(enumerator);
            if (!closing) {
                Set<Integer> registered = context.registeredReadersOfAttempts().keySet();
                enumerator.decide(registered, Monotonic.nowMillis()).forEach(this::perform);
                unassignedSplits = enumerator.unassignedCount();
            }
        } catch (FlussLiteException e) {
            if (!closing) {
                throw JobFailures.of(e);
            }
        }
    }

    /** Made on first use, so that bad state is refused alike by whatever Flink calls next. */
    private Enumerator core() {
        if (core == null) {
            try {
                Optional<EnumeratorState> state = restored.map(EnumeratorCheckpoint::decode);
                int parallelism = context.currentParallelism();
                core =
                        new Enumerator(
                                config.scan(),
                                terms(state),
                                parallelism,
                                state,
                                Monotonic.nowMillis());
            } catch (FlussLiteException e) {
                throw JobFailures.forGood(e);
            }
        }
        return core;
    }

    private LeaseTerms terms(Optional<EnumeratorState> state) {
        String name =
                SourceOptions.LEASE_ID
                        .find(config.options())
                        .or(() -> state.map(EnumeratorState::leaseName))
                        .orElseGet(() -> UUID.randomUUID().toString());
        LeaseId id = new LeaseId(name, UUID.randomUUID().toString());
        Map<String, String> scope = context.metricGroup().getAllVariables();
        String owner =
                "Flink job %s (%.200s), %.200s"
                        .formatted(
                                scope.getOrDefault("<job_id>", "of unknown id"),
                                scope.getOrDefault("<job_name>", "unnamed"),
                                scope.getOrDefault("<operator_name>", "source"));
        LOG.info("{} reads {} under lease {}.", owner, config.table().path(), id);
        return new LeaseTerms(id, owner, config.leaseDurationMillis());
    }

    private void perform(Effect effect) {
        if (effect instanceof Effect.Assign assign) {
            List<FlussLiteSplit> splits = FlussLiteSplit.wrap(assign.splits());
            context.assignSplits(new SplitsAssignment<>(Map.of(assign.subtask(), splits)));
        } else if (effect instanceof Effect.NoMoreSplits done) {
            context.signalNoMoreSplits(done.subtask());
        } else if (effect instanceof Effect.NothingToRead idle) {
            for (int attempt : attemptsOf(idle.subtask())) {
                context.sendEventToSourceReader(idle.subtask(), attempt, new NothingToReadEvent());
            }
        } else if (effect instanceof Effect.Replace replace) {
            Effect.Attempt reader = replace.reader();
            if (attemptsOf(reader.subtask()).contains(reader.number())) {
                SourceEvent answer = SnapshotReplacedEvent.of(replace.replacement());
                context.sendEventToSourceReader(reader.subtask(), reader.number(), answer);
            }
        } else if (effect instanceof Effect.Call<?, ?> call) {
            begin(call);
        }
    }

    private <R> void begin(Effect.Call<?, R> call) {
        // callAsync runs the handler on the coordinator thread, and fails the job if that throws.
        lastCall =
                send(call)
                        .whenComplete(
                                (answer, failure) ->
                                        context.callAsync(
                                                () -> call,
                                                (same, none) -> onOutcome(call, answer, failure)));
    }

    private <R> void onOutcome(Effect.Call<?, R> call, R answer, @Nullable Throwable thrown) {
        if (thrown == null) {
            handle(enumerator -> enumerator.onAnswer(call, answer));
            return;
        }
        FlussLiteException failure = FlussLiteException.from(thrown);
        if (!LISTINGS.contains(call.api())) {
            failedLeaseCalls.inc();
        }
        LOG.warn("{} failed: {}", call.api().request().getSimpleName(), failure.getMessage());
        handle(enumerator -> enumerator.onFailure(call, failure, Monotonic.nowMillis()));
    }

    private <Q, R> CompletableFuture<R> send(Effect.Call<Q, R> call) {
        return client.call(call.api(), call.request());
    }

    private Set<Integer> attemptsOf(int subtask) {
        return context.registeredReadersOfAttempts().getOrDefault(subtask, Map.of()).keySet();
    }

    /** Flink does not wait for {@link #close} before it shuts the job's class loader. */
    private static void loadWhatCloseNeeds() {
        LeaseId id = new LeaseId("name", "run");
        Json.write(
                List.of(
                        new LeaseMessages.Drop(id.name(), Optional.of(id.run())),
                        new LeaseMessages.Release(id, List.of()),
                        new LeaseMessages.Close(id, OptionalLong.of(0)),
                        new LeaseMessages.LetGo(id, 0)));
        Json.read(Json.write(new LeaseMessages.Dropped(0)), LeaseMessages.Dropped.class, "A drop");
        Json.read(Json.write(new Empty()), Empty.class, "An answer");
    }

    private static void awaitQuietly(Future<?> step, long deadlineMillis) {
        try {
            step.get(Math.max(0, deadlineMillis - Monotonic.nowMillis()), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException e) {
            LOG.warn("A lease may stay as it is until it expires: {}", e.toString());
        }
    }
}
