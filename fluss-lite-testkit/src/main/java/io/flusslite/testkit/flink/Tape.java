package io.flusslite.testkit.flink;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/**
 * The rows of one attempt of one subtask. They only grow, so a checkpoint stores a name and a
 * length.
 */
final class Tape<T> {
    private static final AtomicLong NUMBERS = new AtomicLong();

    private final List<Entry<T>> entries = new ArrayList<>();

    /** A row, and its place among the rows of all tapes. */
    record Entry<T>(long number, T row) {}

    /** The first rows of a tape, {@code limit} at most. */
    record Part<T>(Shared<Tape<T>> tape, int limit) {
        static <T> Part<T> all(Shared<Tape<T>> tape) {
            return new Part<>(tape, Integer.MAX_VALUE);
        }

        int size() {
            return Math.min(limit, tape.get().size());
        }

        Stream<Entry<T>> entries() {
            return tape.get().first(size()).stream();
        }
    }

    synchronized void add(T row) {
        entries.add(new Entry<>(NUMBERS.incrementAndGet(), row));
    }

    synchronized int size() {
        return entries.size();
    }

    private synchronized List<Entry<T>> first(int count) {
        return List.copyOf(entries.subList(0, count));
    }
}
