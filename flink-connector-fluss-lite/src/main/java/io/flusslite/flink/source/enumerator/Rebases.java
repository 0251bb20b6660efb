package io.flusslite.flink.source.enumerator;

import io.flusslite.common.admin.Snapshot;
import io.flusslite.common.protocol.LeaseMessages.Grant;
import io.flusslite.common.protocol.LeaseMessages.Want;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TablePath;
import io.flusslite.flink.source.enumerator.Effect.Attempt;
import io.flusslite.flink.source.state.Hold;
import io.flusslite.flink.source.state.ReadErrors;
import io.flusslite.flink.source.state.Replacement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The readers that wait for a snapshot in place of one that is gone. */
final class Rebases {
    /** Speculative attempts may wait for the same bucket. */
    private final Map<BucketId, Map<Attempt, Hold>> waiting = new LinkedHashMap<>();

    private final List<Effect> answers = new ArrayList<>();

    /** The losses that were known when the server was last asked. */
    private final Set<Hold> asked = new HashSet<>();

    private final TablePath table;

    Rebases(TablePath table) {
        this.table = table;
    }

    void add(Attempt reader, Hold lost) {
        waiting.computeIfAbsent(lost.bucket(), bucket -> new LinkedHashMap<>()).put(reader, lost);
    }

    boolean isEmpty() {
        return waiting.isEmpty();
    }

    /** For each bucket, any snapshot from which the held log leads on. */
    Stream<Want> ask(LeaseKeeper lease) {
        asked.clear();
        waiting.values().forEach(readers -> asked.addAll(readers.values()));
        return waiting.keySet().stream()
                .map(bucket -> lease.find(bucket).orElseThrow())
                .map(held -> Want.current(held.bucket(), held.logOffset()));
    }

    /** Answers those for whom the grant is news. One made before their loss may name the lost. */
    void onGrant(Grant grant) {
        Map<Attempt, Hold> readers = waiting.remove(grant.bucket());
        if (readers != null) {
            readers.forEach(
                    (reader, lost) -> {
                        if (grant.snapshot()
                                .filter(offered -> offered.id() > lost.snapshotId().orElseThrow())
                                .isPresent()) {
                            answer(reader, lost, grant.snapshot());
                        } else if (asked.contains(lost)) {
                            throw ReadErrors.olderServer(lost, table);
                        } else {
                            add(reader, lost);
                        }
                    });
        }
    }

    /** Answers those who wait for a bucket that is no longer read. */
    void onForgotten(BucketId bucket) {
        Map<Attempt, Hold> readers = waiting.remove(bucket);
        if (readers != null) {
            readers.forEach((reader, lost) -> answer(reader, lost, Optional.empty()));
        }
    }

    List<Effect> takeAnswers() {
        List<Effect> taken = List.copyOf(answers);
        answers.clear();
        return taken;
    }

    private void answer(Attempt reader, Hold lost, Optional<Snapshot> snapshot) {
        answers.add(new Effect.Replace(reader, new Replacement(lost, snapshot)));
    }
}
