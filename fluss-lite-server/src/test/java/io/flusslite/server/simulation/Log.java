package io.flusslite.server.simulation;

import io.flusslite.server.replication.Epochs;
import java.util.ArrayList;
import java.util.List;

/**
 * A replica's records. Those below {@link #start} stand for the state that trimming leaves: they
 * are checked, but cannot be sent to a follower one by one.
 */
final class Log {
    /** Each write has a value of its own. */
    record Write(int epoch, int value) {}

    /** Names all records below an offset, so that a check need not walk them. */
    record Prefix(int end, long digest) {
        static final Prefix EMPTY = new Prefix(0, 0);
    }

    private final List<Write> writes = new ArrayList<>();
    private final List<Prefix> prefixes = new ArrayList<>(List.of(Prefix.EMPTY));
    private final List<Epochs.Start> epochs = new ArrayList<>();
    private int start;
    private int synced;

    int start() {
        return start;
    }

    int synced() {
        return synced;
    }

    int end() {
        return writes.size();
    }

    Epochs epochs() {
        return new Epochs(List.copyOf(epochs), end());
    }

    List<Write> read(int from, int to) {
        return List.copyOf(writes.subList(from, to));
    }

    Prefix prefix(int end) {
        return prefixes.get(end);
    }

    boolean has(Prefix prefix) {
        return prefix.end() <= end() && prefix(prefix.end()).digest() == prefix.digest();
    }

    /** The offset from which the two logs differ, or at which one ends. */
    int shared(Log other) {
        int end = Math.min(end(), other.end());
        while (!has(other.prefix(end))) {
            end--;
        }
        return end;
    }

    void append(Write write) {
        if (writes.isEmpty() || writes.get(end() - 1).epoch() != write.epoch()) {
            epochs.add(new Epochs.Start(write.epoch(), end()));
        }
        prefixes.add(new Prefix(end() + 1, prefix(end()).digest() * 1_000_003 + write.value()));
        writes.add(write);
    }

    void sync() {
        synced = end();
    }

    void trim(int offset) {
        start = offset;
    }

    void truncate(int offset) {
        writes.subList(offset, end()).clear();
        prefixes.subList(offset + 1, prefixes.size()).clear();
        epochs.removeIf(epoch -> epoch.startOffset() >= offset);
        start = Math.min(start, offset);
        synced = Math.min(synced, offset);
    }

    void beginAnew(List<Write> state) {
        truncate(0);
        state.forEach(this::append);
        sync();
        trim(end());
    }
}
