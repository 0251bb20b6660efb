package io.flusslite.server.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** The clock, the only source of chance, and the trace. */
final class World {
    private record Task(long atMillis, long order, Runnable action) implements Comparable<Task> {
        @Override
        public int compareTo(Task other) {
            return atMillis != other.atMillis
                    ? Long.compare(atMillis, other.atMillis)
                    : Long.compare(order, other.order);
        }
    }

    /** A line of the trace. Its parts are immutable, and become text only after a failure. */
    record Note(long atMillis, Object who, Event event, Object detail) {
        @Override
        public String toString() {
            return "%6d %-9s %s %s".formatted(atMillis, who, event, detail);
        }
    }

    final List<Note> trace = new ArrayList<>();

    private final PriorityQueue<Task> tasks = new PriorityQueue<>();
    private final SplittableRandom random;
    private final @Nullable Flaw flaw;
    private long nowMillis;
    private long scheduled;

    World(long seed, @Nullable Flaw flaw) {
        random = new SplittableRandom(seed);
        this.flaw = flaw;
    }

    long now() {
        return nowMillis;
    }

    boolean has(Flaw candidate) {
        return flaw == candidate;
    }

    void after(long millis, Runnable action) {
        tasks.add(new Task(nowMillis + millis, scheduled++, action));
    }

    void step() {
        Task next = tasks.remove();
        nowMillis = next.atMillis();
        next.action().run();
    }

    void note(Object who, Event event, Object detail) {
        trace.add(new Note(nowMillis, who, event, detail));
    }

    boolean chance(int percent) {
        return random.nextInt(100) < percent;
    }

    /** Both ends are included. */
    int between(int low, int high) {
        return random.nextInt(low, high + 1);
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
