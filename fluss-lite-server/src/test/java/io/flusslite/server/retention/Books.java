package io.flusslite.server.retention;

import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.protocol.LeaseMessages.Acquire;
import io.flusslite.common.protocol.LeaseMessages.Grant;
import io.flusslite.common.protocol.LeaseMessages.Want;
import io.flusslite.common.table.BucketId;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** A ledger with its rules, which applies every decision at once. */
final class Books {
    static final BucketId BUCKET = new BucketId(1, 0, 0);
    static final long DURATION = 1_000;

    final Ledger ledger = new Ledger();
    final LeaseRules leases = new LeaseRules(ledger, Duration.ofMillis(DURATION));
    final RetentionRules retention;
    long now;

    Books(int retainedSnapshots) {
        retention = new RetentionRules(ledger, retainedSnapshots);
    }

    static LeaseId id(String run) {
        return new LeaseId("job", run);
    }

    void snapshotAt(long offset, String... files) {
        List<StoredSnapshot.File> stored =
                Stream.of(files).map(name -> new StoredSnapshot.File(name, name, 1, 0)).toList();
        ledger.apply(retention.add(BUCKET, offset, 0, stored));
    }

    Grant acquire(String run, Want want) {
        Acquire call = new Acquire(id(run), "owner", OptionalLong.empty(), List.of(want));
        return apply(leases.acquire(call, BUCKET::equals, now)).grants().get(0);
    }

    <R> R apply(LeaseRules.Decision<R> decision) {
        apply(decision.changes());
        return decision.answer();
    }

    void apply(List<Change> changes) {
        for (Change change : changes) {
            List<BucketId> freed = ledger.freedBy(change);
            ledger.apply(change);
            freed.forEach(bucket -> apply(retention.retire(bucket, RetentionRules.LogAge.YOUNG)));
        }
    }

    Lease.Hold hold(String run) {
        return ledger.lease(id(run)).orElseThrow().holds().get(BUCKET);
    }

    List<Long> snapshotIds() {
        return ledger.history(BUCKET).snapshots().stream().map(StoredSnapshot::id).toList();
    }
}
