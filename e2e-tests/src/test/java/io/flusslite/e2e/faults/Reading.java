package io.flusslite.e2e.faults;

import io.flusslite.common.column.ChangeKind;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Checks one pass over a table's log, record by record, against what was written. */
final class Reading {
    private final String name;
    private final Writes writes;
    private final Consumer<Anomaly> report;
    private final Map<Integer, Bucket> buckets = new TreeMap<>();
    private final Key[] keys;

    private static final class Bucket {
        final Trail trail = new Trail();
        long lastSerial = -1;

        /** The -U that the next record must complete. */
        Change halfUpdate;
    }

    private static final class Key {
        long nextStep;
        long firstSkipped = -1;
        Change row;
    }

    Reading(String name, Writes writes, Consumer<Anomaly> report) {
        this.name = name;
        this.writes = writes;
        this.report = report;
        keys = Stream.generate(Key::new).limit(writes.keys()).toArray(Key[]::new);
    }

    Set<Integer> buckets() {
        return buckets.keySet();
    }

    Trail trail(int bucket) {
        return bucket(bucket).trail;
    }

    /** Whether it has come to so many steps of each key. */
    boolean hasReached(long[] steps) {
        return IntStream.range(0, keys.length).allMatch(key -> keys[key].nextStep >= steps[key]);
    }

    void add(int index, long offset, Change change) {
        Bucket bucket = bucket(index);
        BiConsumer<Anomaly.Kind, String> found =
                (kind, why) ->
                        report.accept(
                                new Anomaly(
                                        kind,
                                        "%s has %s at offset %d of bucket %d, %s."
                                                .formatted(name, change, offset, index, why)));
        long due = bucket.trail.endOffset();
        if (offset != due) {
            found.accept(
                    offset > due ? Anomaly.Kind.LOST : Anomaly.Kind.REPEATED,
                    "but offset " + due + " was due");
        }
        bucket.trail.add(offset, change);
        if (change.key() < 0 || change.key() >= keys.length) {
            found.accept(Anomaly.Kind.NEVER_WRITTEN, "but there is no such key");
            return;
        }
        Key key = keys[change.key()];
        if (!fits(change, bucket, key)) {
            found.accept(
                    Anomaly.Kind.BROKEN_CHANGELOG,
                    "after " + (bucket.halfUpdate == null ? key.row : bucket.halfUpdate));
        }
        bucket.halfUpdate = change.kind() == ChangeKind.UPDATE_BEFORE ? change : null;
        key.row = change.kind().isRetraction() ? null : change;
        if (change.kind() != ChangeKind.UPDATE_BEFORE) {
            takeStep(change, bucket, key, found);
        }
    }

    /** The log has ended, so it must have had all that is acknowledged. */
    void finish() {
        for (int key = 0; key < keys.length; key++) {
            if (keys[key].nextStep < writes.acknowledged(key)) {
                report.accept(
                        new Anomaly(
                                Anomaly.Kind.LOST,
                                "%s ends before step %d of key %d, which was acknowledged."
                                        .formatted(name, keys[key].nextStep, key)));
            }
        }
        buckets.forEach(
                (index, bucket) -> {
                    if (bucket.halfUpdate != null) {
                        report.accept(
                                new Anomaly(
                                        Anomaly.Kind.BROKEN_CHANGELOG,
                                        "%s ends in %s in bucket %d."
                                                .formatted(name, bucket.halfUpdate, index)));
                    }
                });
    }

    private boolean fits(Change change, Bucket bucket, Key key) {
        if (!writes.keyed()) {
            return change.kind() == ChangeKind.INSERT;
        }
        if (bucket.halfUpdate != null) {
            return change.kind() == ChangeKind.UPDATE_AFTER
                    && change.key() == bucket.halfUpdate.key();
        }
        return switch (change.kind()) {
            case INSERT -> key.row == null;
            case UPDATE_AFTER -> false;
            case UPDATE_BEFORE, DELETE ->
                    key.row != null
                            && key.row.step() == change.step()
                            && key.row.serial() == change.serial();
        };
    }

    private void takeStep(
            Change change, Bucket bucket, Key key, BiConsumer<Anomaly.Kind, String> found) {
        // A -D shows the row that it removes, which is that of the step before.
        boolean deletes = change.kind() == ChangeKind.DELETE;
        long step = deletes ? change.step() + 1 : change.step();
        if (step >= writes.begun(change.key()) || deletes != writes.deletes(step)) {
            found.accept(Anomaly.Kind.NEVER_WRITTEN, "which no writer has sent");
        } else if (step < key.nextStep) {
            found.accept(
                    step == key.firstSkipped ? Anomaly.Kind.REORDERED : Anomaly.Kind.REPEATED,
                    "after step " + (key.nextStep - 1));
        } else if (step > key.nextStep) {
            found.accept(Anomaly.Kind.LOST, "but step " + key.nextStep + " was due");
            key.firstSkipped = key.nextStep;
        } else if (!deletes && change.serial() <= bucket.lastSerial) {
            found.accept(Anomaly.Kind.REORDERED, "after a row that was written later");
        }
        key.nextStep = Math.max(key.nextStep, step + 1);
        bucket.lastSerial = Math.max(bucket.lastSerial, change.serial());
    }

    private Bucket bucket(int index) {
        return buckets.computeIfAbsent(index, unseen -> new Bucket());
    }
}
