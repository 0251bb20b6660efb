package io.flusslite.server.metastore;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.LeaseMessages.Outcome;
import io.flusslite.common.table.BucketId;
import io.flusslite.server.control.Scope;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Manifest pointers for one leader. A swap is one transaction, which also checks that the leader's
 * epoch is the newest and that the bucket's table or partition exists.
 */
final class ZooKeeperPointers implements ManifestPointers {
    private static final Logger LOG = LoggerFactory.getLogger(ZooKeeperPointers.class);

    /** What it means if the step at each index of the transaction fails. */
    private static final List<Outcome> REFUSALS =
            List.of(Outcome.FENCED, Outcome.INVALID, Outcome.CONFLICT);

    private final Znodes znodes;
    private final int leaderEpoch;

    ZooKeeperPointers(Znodes znodes, int leaderEpoch) {
        this.znodes = znodes;
        this.leaderEpoch = leaderEpoch;
    }

    @Override
    public Optional<Current> read(BucketId bucket) {
        return read(znodes, bucket);
    }

    static Optional<Current> read(Znodes znodes, BucketId bucket) {
        return znodes.find(Layout.manifest(bucket), Pointer.class)
                .map(found -> new Current(found.value(), found.version()));
    }

    @Override
    public Optional<Outcome> check(BucketId bucket, Optional<Current> expected) {
        return refusal(znodes.transact(guards(bucket)))
                .or(
                        () ->
                                read(bucket).equals(expected)
                                        ? Optional.empty()
                                        : Optional.of(Outcome.CONFLICT));
    }

    @Override
    public Outcome swap(BucketId bucket, Optional<Current> expected, Pointer next) {
        String path = Layout.manifest(bucket);
        List<Znodes.Step> steps = new ArrayList<>(guards(bucket));
        steps.add(
                expected.isPresent()
                        ? new Znodes.Replace(path, expected.get().version(), next)
                        : new Znodes.Create(path, next));
        try {
            Optional<Outcome> refusal = refusal(znodes.transact(steps));
            // A transaction that is sent again after a lost answer is refused by its own effect.
            boolean committed =
                    refusal.isEmpty()
                            || read(bucket).filter(now -> now.pointer().equals(next)).isPresent();
            return committed ? Outcome.COMMITTED : refusal.get();
        } catch (FlussLiteException e) {
            LOG.warn(
                    "It is unknown whether {} was committed. {}",
                    next.manifestKey(),
                    e.getMessage());
            return Outcome.UNKNOWN;
        }
    }

    private List<Znodes.Step> guards(BucketId bucket) {
        return List.of(
                new Znodes.Check(Layout.LEADER_EPOCH, OptionalInt.of(leaderEpoch)),
                new Znodes.Check(Layout.entry(Scope.around(bucket)), OptionalInt.empty()));
    }

    private static Optional<Outcome> refusal(OptionalInt failedStep) {
        return failedStep.stream().mapToObj(REFUSALS::get).findFirst();
    }
}
