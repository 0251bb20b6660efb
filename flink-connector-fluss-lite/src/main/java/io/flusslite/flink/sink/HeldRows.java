package io.flusslite.flink.sink;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The -U rows that wait for their +U, by key. Each is either superseded by a later row of its key,
 * or released to delete that key.
 *
 * <p>Time is counted in ticks, between which the task reads its input. A task that was blocked for
 * long has then lost one tick, not its whole patience with a +U that is already in its queue.
 */
final class HeldRows<T> {
    static final int MAX_ROWS = 10_000;

    private final Map<String, Held<T>> byKey = new LinkedHashMap<>();
    private long now;

    private record Held<T>(T row, long deadline) {}

    boolean isEmpty() {
        return byKey.isEmpty();
    }

    /** Holds a row for some whole ticks. Returns the oldest one if it had to make room. */
    Optional<T> hold(String key, T row, long ticks) {
        supersede(key);
        byKey.put(key, new Held<>(row, now + ticks + 1));
        return byKey.size() > MAX_ROWS
                ? Optional.ofNullable(byKey.remove(byKey.keySet().iterator().next())).map(Held::row)
                : Optional.empty();
    }

    void supersede(String key) {
        byKey.remove(key);
    }

    /** Lets one tick pass, and releases the rows whose time is up. */
    List<T> tick() {
        now++;
        return release(held -> held.deadline() <= now);
    }

    List<T> releaseAll() {
        return release(held -> true);
    }

    List<T> rows() {
        return byKey.values().stream().map(Held::row).toList();
    }

    private List<T> release(Predicate<Held<T>> due) {
        List<T> released = byKey.values().stream().filter(due).map(Held::row).toList();
        byKey.values().removeIf(due);
        return released;
    }
}
