package io.flusslite.e2e.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.protocol.LeaseMessages.BucketSnapshot;
import io.flusslite.flink.source.state.Split;
import java.util.List;
import java.util.function.Predicate;

/** A checkpoint or savepoint, and the splits that each reader put into it. */
record Saved(String path, List<List<Split>> readers) {
    List<Split> splits() {
        return readers.stream().flatMap(List::stream).toList();
    }

    /** The snapshots that a restore goes on with. */
    List<BucketSnapshot> snapshots() {
        return splits().stream()
                .flatMap(
                        split ->
                                split.snapshot().stream()
                                        .map(
                                                snapshot ->
                                                        new BucketSnapshot(
                                                                split.bucket(),
                                                                snapshot.snapshotId())))
                .toList();
    }

    boolean has(Predicate<Split> kind) {
        return splits().stream().anyMatch(kind);
    }

    /** Whether some snapshot is begun and not finished. */
    boolean isMidSnapshot() {
        return has(split -> split.lastKey().isPresent());
    }

    Saved assertMidSnapshot() {
        assertThat(isMidSnapshot()).as("a begun snapshot in %s", readers).isTrue();
        return this;
    }
}
