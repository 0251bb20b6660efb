package io.flusslite.server.rpc;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.server.disk.Async;
import io.flusslite.server.response.Response;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How often one kind of call was answered, how fast, and with which errors. Any thread counts,
 * without a lock.
 */
public final class CallStats {
    private static final long[] BOUNDS_MICROS = {
        250, 1_000, 5_000, 25_000, 100_000, 500_000, 2_500_000, 10_000_000
    };

    private final LongAdder[] answers =
            Stream.generate(LongAdder::new)
                    .limit(BOUNDS_MICROS.length + 1L)
                    .toArray(LongAdder[]::new);
    private final LongAdder micros = new LongAdder();
    private final Map<ErrorCode, LongAdder> errors = new ConcurrentHashMap<>();

    CallStats() {}

    /** The upper bounds of the classes in {@link #answers}. The last is infinite. */
    public static double[] boundsSeconds() {
        return DoubleStream.concat(
                        LongStream.of(BOUNDS_MICROS).mapToDouble(bound -> bound / 1e6),
                        DoubleStream.of(Double.POSITIVE_INFINITY))
                .toArray();
    }

    /** How many calls, failed ones included, fell in each class of duration. */
    public long[] answers() {
        return Stream.of(answers).mapToLong(LongAdder::sum).toArray();
    }

    public double totalSeconds() {
        return micros.doubleValue() / 1e6;
    }

    public Map<ErrorCode, ? extends Number> errors() {
        return Collections.unmodifiableMap(errors);
    }

    /**
     * A call that succeeds for only some of its buckets counts as an error, by the first that
     * failed.
     */
    void record(long nanos, @Nullable Response<?> response, @Nullable Throwable failure) {
        long took = TimeUnit.NANOSECONDS.toMicros(nanos);
        int index = 0;
        while (index < BOUNDS_MICROS.length && took > BOUNDS_MICROS[index]) {
            index++;
        }
        answers[index].increment();
        micros.add(took);
        if (failure != null) {
            count(Async.explain(failure).code());
        } else if (response != null
                && response.message() instanceof DataMessages.PerBucket some
                && !some.failures().isEmpty()) {
            count(some.failures().get(0).failure().code());
        }
    }

    private void count(ErrorCode code) {
        errors.computeIfAbsent(code, first -> new LongAdder()).increment();
    }
}
