package io.flusslite.server.metastore;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.LeaseMessages.Outcome;
import io.flusslite.common.table.BucketId;
import io.flusslite.server.control.Scope;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Manifest pointers in ZooKeeper. A swap is one transaction, which also checks that the leader's
 * epoch is the bucket's, and that its table or partition exists.
 */
public final class ZooKeeperPointers implements ManifestPointers {
    private static final Logger LOG = LoggerFactory.getLogger(ZooKeeperPointers.class);

    private final Znodes znodes;

    public ZooKeeperPointers(Connection connection) {
        znodes = new Znodes(connection);
    }

    static Current current(Znode znode) {
        return new Current(znode.as(Pointer.class), znode.version());
    }

    @Override
    public Optional<Current> read(BucketId bucket) {
        return znodes.find(Layout.manifest(bucket)).map(ZooKeeperPointers::current);
    }

    @Override
    public Optional<Outcome> check(BucketId bucket, int epoch, Optional<Current> expected) {
        return refusal(bucket, epoch, List.of(exists(bucket)))
                .or(
                        () ->
                                read(bucket).equals(expected)
                                        ? Optional.empty()
                                        : Optional.of(Outcome.CONFLICT));
    }

    @Override
    public Outcome swap(BucketId bucket, int epoch, Optional<Current> expected, Pointer next) {
        String path = Layout.manifest(bucket);
        Step swap =
                expected.isPresent()
                        ? new Step.Replace(path, expected.get().version(), next)
                        : new Step.Create(path, next);
        try {
            return refusal(bucket, epoch, List.of(exists(bucket), swap)).orElse(Outcome.COMMITTED);
        } catch (FlussLiteException e) {
            LOG.warn(
                    "It is unknown whether {} was committed. {}",
                    next.manifestKey(),
                    e.getMessage());
            return Outcome.UNKNOWN;
        }
    }

    private Optional<Outcome> refusal(BucketId bucket, int epoch, List<Step> steps) {
        OptionalInt refused = LeaderFence.transact(znodes, bucket, epoch, steps);
        if (refused.isEmpty()) {
            return Optional.empty();
        }
        if (znodes.find(steps.get(0).path()).isEmpty()) {
            return Optional.of(Outcome.INVALID);
        }
        return Optional.of(refused.getAsInt() == steps.size() ? Outcome.FENCED : Outcome.CONFLICT);
    }

    private static Step exists(BucketId bucket) {
        return new Step.Check(Layout.entry(Scope.around(bucket)), Step.ANY_VERSION);
    }
}
