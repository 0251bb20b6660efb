package io.flusslite.flink.savepoint;

import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TablePath;
import io.flusslite.flink.source.state.EnumeratorState;
import io.flusslite.flink.source.state.LaterPartitions;
import io.flusslite.flink.source.state.Split;
import java.util.List;
import java.util.Optional;

/** Saved state of table 7, for tests. */
final class States {
    static final TablePath TABLE = new TablePath("shop", "orders");

    private States() {}

    static BucketId bucket(int number) {
        return new BucketId(7, 0, number);
    }

    static EnumeratorState enumerator(
            List<EnumeratorState.Unplanned> unplanned, List<Split> unassigned) {
        return new EnumeratorState(
                7,
                TABLE,
                false,
                List.of(new EnumeratorState.Run(new LeaseId("job", "run"), 3)),
                Optional.of(List.of(0L)),
                0,
                LaterPartitions.IGNORED,
                unplanned,
                unassigned,
                List.of());
    }
}
