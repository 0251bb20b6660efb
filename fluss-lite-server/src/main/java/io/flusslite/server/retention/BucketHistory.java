package io.flusslite.server.retention;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a bucket retains. The newest snapshot is never retired, so ids are never reused.
 *
 * @param logStart nothing below it is served, and only what is below it may be deleted
 * @param snapshots oldest first
 */
public record BucketHistory(long logStart, List<StoredSnapshot> snapshots) {
    public static final BucketHistory EMPTY = new BucketHistory(0, List.of());

    public BucketHistory {
        snapshots = List.copyOf(snapshots);
    }

    public Optional<StoredSnapshot> newest() {
        return snapshots.isEmpty()
                ? Optional.empty()
                : Optional.of(snapshots.get(snapshots.size() - 1));
    }

    public Optional<StoredSnapshot> find(long snapshotId) {
        return snapshots.stream().filter(snapshot -> snapshot.id() == snapshotId).findFirst();
    }

    /** The files of this history that no snapshot of {@code next} uses. */
    public List<StoredSnapshot.File> filesMissingFrom(BucketHistory next) {
        Set<StoredSnapshot.File> kept = next.files().collect(Collectors.toSet());
        return files().filter(file -> !kept.contains(file)).distinct().toList();
    }

    /** The files of all snapshots. A shared one comes once for each. */
    public Stream<StoredSnapshot.File> files() {
        return snapshots.stream().flatMap(snapshot -> snapshot.files().stream());
    }
}
