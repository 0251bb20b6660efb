package io.flusslite.server.metastore;

import io.flusslite.common.table.BucketId;
import io.flusslite.server.replication.Assignment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** Transactions that happen only while a bucket is in a given leader epoch. */
final class LeaderFence {
    /** The in-sync set, which shares the znode, may change between the reading and the write. */
    private static final int MAX_RACES = 8;

    private LeaderFence() {}

    /**
     * Does all the steps or none, and returns the index of the one that was refused. That is one
     * past the last if the epoch is over.
     */
    static OptionalInt transact(Znodes znodes, BucketId bucket, int epoch, List<Step> steps) {
        OptionalInt fenced = OptionalInt.of(steps.size());
        for (int race = 0; race < MAX_RACES; race++) {
            Optional<Znode> found = znodes.find(Layout.assignment(bucket));
            if (found.filter(znode -> znode.as(Assignment.class).epoch() == epoch).isEmpty()) {
                break;
            }
            List<Step> guarded = new ArrayList<>(steps);
            guarded.add(new Step.Check(found.get().path(), found.get().version()));
            OptionalInt refused = znodes.transact(guarded);
            if (!refused.equals(fenced)) {
                return refused;
            }
        }
        return fenced;
    }
}
