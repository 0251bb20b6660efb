package io.flusslite.e2e.source;

import io.flusslite.flink.source.EnumeratorCheckpoint;
import io.flusslite.flink.source.FlussLiteSplit;
import io.flusslite.flink.source.SourceEvents.SplitFinishedEvent;
import io.flusslite.flink.source.state.EnumeratorState;
import io.flusslite.flink.source.state.Report;
import io.flusslite.flink.source.state.Split;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SupportsHandleExecutionAttemptSourceEvent;
import org.apache.flink.util.ExceptionUtils;

/**
 * Stands between Flink and the real source of one job. It notes the calls that pass, lets a test
 * run code around them to force an order, and can fail a reader or the enumerator.
 */
final class Probe {
    private static final Map<UUID, Probe> PROBES = new ConcurrentHashMap<>();

    /** The calls that can be watched. */
    enum Step {
        CREATE_READER(Source.class, "createReader"),
        START_ENUMERATOR(SplitEnumerator.class, "start"),
        ENUMERATOR_SNAPSHOT(SplitEnumerator.class, "snapshotState"),
        ENUMERATOR_EVENT(SplitEnumerator.class, "handleSourceEvent"),
        CHECKPOINT_COMPLETE(SplitEnumerator.class, "notifyCheckpointComplete"),
        CHECKPOINT_ABORTED(SplitEnumerator.class, "notifyCheckpointAborted"),
        SPLITS_BACK(SplitEnumerator.class, "addSplitsBack"),
        LIST_READERS(SplitEnumeratorContext.class, "registeredReadersOfAttempts"),
        ADD_SPLITS(SourceReader.class, "addSplits"),
        POLL(SourceReader.class, "pollNext"),
        PAUSE(SourceReader.class, "pauseOrResumeSplits"),
        READER_SNAPSHOT(SourceReader.class, "snapshotState");

        private final Class<?> receiver;
        private final String method;

        Step(Class<?> receiver, String method) {
            this.receiver = receiver;
            this.method = method;
        }
    }

    /** Runs in place of a call, on its thread. */
    interface Hook {
        Object around(Call call) throws Exception;
    }

    /** A call on its way to the real source, or from it to Flink. */
    record Call(Object target, Method method, Object[] arguments, OptionalInt reader) {
        Object proceed() throws Exception {
            try {
                return method.invoke(target, arguments);
            } catch (InvocationTargetException e) {
                ExceptionUtils.rethrowException(e.getCause());
                throw e;
            }
        }

        <T> Optional<T> argument(Class<T> type) {
            return Arrays.stream(arguments).filter(type::isInstance).map(type::cast).findFirst();
        }
    }

    /** A call that has returned. */
    record Outcome(Call call, Object result) {}

    private record Crash() implements SourceEvent {}

    private final Map<Step, Hook> hooks = new ConcurrentHashMap<>();
    private final Map<Step, Queue<Outcome>> outcomes = new EnumMap<>(Step.class);
    private volatile SplitEnumeratorContext<?> coordinator;

    Probe() {
        EnumSet.allOf(Step.class)
                .forEach(step -> outcomes.put(step, new ConcurrentLinkedQueue<>()));
    }

    static void forgetAll() {
        PROBES.clear();
    }

    @SuppressWarnings("unchecked")
    <T> Source<T, ?, ?> wrap(Source<T, ?, ?> source) {
        UUID id = UUID.randomUUID();
        PROBES.put(id, this);
        return (Source<T, ?, ?>) delegate(new SourceTap(id, source), Source.class);
    }

    void atEvery(Step step, Hook hook) {
        hooks.put(step, hook);
    }

    void atNext(Step step, Hook hook) {
        atEvery(step, call -> hooks.remove(step) == null ? call.proceed() : hook.around(call));
    }

    /** The calls so far, in the order in which they returned. */
    List<Outcome> seen(Step step) {
        return List.copyOf(outcomes.get(step));
    }

    /** What readers have told the enumerator about their splits. */
    List<Report> reports() {
        return seen(Step.ENUMERATOR_EVENT).stream()
                .flatMap(event -> event.call().argument(SplitFinishedEvent.class).stream())
                .map(SplitFinishedEvent::report)
                .toList();
    }

    /** What the enumerator put into the last checkpoint. */
    EnumeratorState enumeratorState() {
        List<Outcome> snapshots = seen(Step.ENUMERATOR_SNAPSHOT);
        return ((EnumeratorCheckpoint) snapshots.get(snapshots.size() - 1).result()).decode();
    }

    /** What each reader put into the last checkpoint that it took. */
    List<List<Split>> readerStates() {
        Map<Integer, List<Split>> states = new TreeMap<>();
        for (Outcome snapshot : seen(Step.READER_SNAPSHOT)) {
            List<?> splits = (List<?>) snapshot.result();
            states.put(
                    snapshot.call().reader().orElseThrow(),
                    splits.stream().map(split -> ((FlussLiteSplit) split).position()).toList());
        }
        return List.copyOf(states.values());
    }

    void crashReader(int subtask) {
        coordinator.runInCoordinatorThread(
                () -> coordinator.sendEventToSourceReader(subtask, new Crash()));
    }

    void crashEnumerator() {
        coordinator.runInCoordinatorThread(Probe::crash);
    }

    static Object crash() {
        throw new IllegalStateException("The test makes this fail.");
    }

    private Object pass(Call call) throws Exception {
        if (call.argument(Crash.class).isPresent()) {
            return crash();
        }
        for (Step step : Step.values()) {
            if (step.receiver.isInstance(call.target())
                    && step.method.equals(call.method().getName())) {
                Object result = hooks.getOrDefault(step, Call::proceed).around(call);
                outcomes.get(step).add(new Outcome(call, result));
                return result;
            }
        }
        return call.proceed();
    }

    private Object watch(Object target, OptionalInt reader, Class<?>... types) {
        return delegate(
                (self, method, arguments) ->
                        pass(
                                new Call(
                                        target,
                                        method,
                                        arguments == null ? new Object[0] : arguments,
                                        reader)),
                types);
    }

    private static Object delegate(InvocationHandler handler, Class<?>... types) {
        return Proxy.newProxyInstance(Probe.class.getClassLoader(), types, handler);
    }

    /** Travels with the job, and finds its probe again by the id. */
    private record SourceTap(UUID id, Source<?, ?, ?> source)
            implements InvocationHandler, Serializable {
        @Override
        public Object invoke(Object self, Method method, Object[] arguments) throws Exception {
            Probe probe = PROBES.get(id);
            OptionalInt none = OptionalInt.empty();
            if (method.getReturnType() == SourceReader.class) {
                OptionalInt subtask =
                        OptionalInt.of(((SourceReaderContext) arguments[0]).getIndexOfSubtask());
                Object reader = probe.pass(new Call(source, method, arguments, subtask));
                return probe.watch(reader, subtask, SourceReader.class);
            }
            Call call = new Call(source, method, arguments, none);
            if (method.getReturnType() == SplitEnumerator.class) {
                probe.coordinator = (SplitEnumeratorContext<?>) arguments[0];
                arguments[0] = probe.watch(arguments[0], none, SplitEnumeratorContext.class);
                return probe.watch(
                        call.proceed(),
                        none,
                        SplitEnumerator.class,
                        SupportsHandleExecutionAttemptSourceEvent.class);
            }
            return call.proceed();
        }
    }
}
