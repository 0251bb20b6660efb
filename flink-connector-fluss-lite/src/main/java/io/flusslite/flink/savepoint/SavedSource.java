package io.flusslite.flink.savepoint;

import io.flusslite.common.protocol.SavepointMessages.LogNeed;
import io.flusslite.common.protocol.SavepointMessages.Need;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.flink.source.state.EnumeratorState;
import io.flusslite.flink.source.state.Split;
import java.util.List;
import java.util.stream.Stream;

/** What a savepoint has of one fluss-lite source. */
sealed interface SavedSource {
    /** Its name for a user. */
    String operator();

    /** State that a restore would refuse. */
    record Unreadable(String operator, Reason reason) implements SavedSource {}

    /**
     * State that can be read.
     *
     * @param assigned the readers' splits
     */
    record Sound(
            String operator, String operatorId, EnumeratorState enumerator, List<Split> assigned)
            implements SavedSource {
        /**
         * The splits that a restore goes on with. The enumerator's holds are no guide: they lag,
         * and name splits of readers that have finished.
         */
        List<Split> splits() {
            return Stream.concat(assigned.stream(), enumerator.unassigned().stream()).toList();
        }

        /** Those of its splits, and of the buckets that have none yet and depend on old log. */
        List<Need> needs(TableInfo table, List<Partition> partitions) {
            return Stream.concat(
                            splits().stream().filter(split -> !split.isFinished()).map(Sound::need),
                            Unstarted.needs(this, table, partitions).stream()
                                    .filter(need -> need.log() != LogNeed.NONE))
                    .toList();
        }

        static Need need(Split split) {
            LogNeed log = LogNeed.ALWAYS;
            if (!split.needsLog()) {
                log = LogNeed.NONE;
            } else if (split.snapshot().isPresent() && split.lastKey().isEmpty()) {
                log = LogNeed.WITH_SNAPSHOT;
            }
            return new Need(split.bucket(), split.hold().snapshotId(), split.logOffset(), log);
        }
    }
}
