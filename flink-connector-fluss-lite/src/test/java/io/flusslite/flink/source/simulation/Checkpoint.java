package io.flusslite.flink.source.simulation;

import io.flusslite.common.table.BucketId;
import io.flusslite.flink.source.state.EnumeratorState;
import io.flusslite.flink.source.state.Split;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** A checkpoint or savepoint, from its trigger on. */
final class Checkpoint {
    /** Flink recovers only from checkpoints, and says nothing of a savepoint unless it stops. */
    enum Kind {
        CHECKPOINT,
        SAVEPOINT,
        STOP
    }

    /** A split's state, and what had been emitted of it then. */
    record Entry(Split split, Output output) {}

    final long id;
    final Kind kind;
    final EnumeratorState enumerator;
    final Map<Integer, List<Entry>> readers = new TreeMap<>();

    /** Where each log ended when the read began. */
    final Map<BucketId, Long> endsAtStart;

    Checkpoint(long id, Kind kind, EnumeratorState enumerator, Map<BucketId, Long> endsAtStart) {
        this.id = id;
        this.kind = kind;
        this.enumerator = enumerator;
        this.endsAtStart = endsAtStart;
    }

    List<Entry> entries() {
        return readers.values().stream().flatMap(List::stream).toList();
    }

    List<Split> splits() {
        return entries().stream().map(Entry::split).toList();
    }

    /** The same state, dealt out to another number of readers. */
    Checkpoint rescaled(int parallelism) {
        if (parallelism == readers.size()) {
            return this;
        }
        Checkpoint rescaled = new Checkpoint(id, kind, enumerator, endsAtStart);
        IntStream.range(0, parallelism).forEach(i -> rescaled.readers.put(i, new ArrayList<>()));
        List<Entry> entries = entries();
        for (int i = 0; i < entries.size(); i++) {
            rescaled.readers.get(i % parallelism).add(entries.get(i));
        }
        return rescaled;
    }
}
