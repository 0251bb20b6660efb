package io.flusslite.server.coordinator;

import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.protocol.Empty;
import io.flusslite.common.protocol.LeaseMessages;
import io.flusslite.common.protocol.LeaseMessages.Acquire;
import io.flusslite.common.protocol.LeaseMessages.Close;
import io.flusslite.common.protocol.LeaseMessages.Drop;
import io.flusslite.common.protocol.LeaseMessages.Dropped;
import io.flusslite.common.protocol.LeaseMessages.Grants;
import io.flusslite.common.protocol.LeaseMessages.LetGo;
import io.flusslite.common.protocol.LeaseMessages.ListSnapshots;
import io.flusslite.common.protocol.LeaseMessages.Release;
import io.flusslite.common.protocol.LeaseMessages.Renew;
import io.flusslite.common.protocol.LeaseMessages.Renewed;
import io.flusslite.common.protocol.LeaseMessages.Snapshots;
import io.flusslite.common.protocol.MaintenanceMessages;
import io.flusslite.common.protocol.SavepointMessages;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.table.ViewInfo;
import io.flusslite.server.access.Facts;
import io.flusslite.server.control.Catalog;
import io.flusslite.server.control.Scope;
import io.flusslite.server.disk.Findings;
import io.flusslite.server.disk.Heap;
import io.flusslite.server.peer.PeerMessages.LogSummary;
import io.flusslite.server.peer.PeerMessages.Marks;
import io.flusslite.server.retention.Change;
import io.flusslite.server.retention.Lease;
import io.flusslite.server.retention.LeaseQuota;
import io.flusslite.server.retention.LeaseRules;
import io.flusslite.server.retention.Ledger;
import io.flusslite.server.retention.Outlook;
import io.flusslite.server.retention.PinRules;
import io.flusslite.server.retention.StoredSnapshot;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers the calls of {@link LeaseMessages}, on the coordinator's thread. */
public final class LeaseDesk {
    private static final Logger LOG = LoggerFactory.getLogger(LeaseDesk.class);

    private static final LeaseQuota QUOTA = LeaseQuota.of(Heap.BYTES);

    private final Catalog catalog;
    private final Bookkeeper books;
    private final LeaseRules rules;
    private final PinRules pins;
    private final Duration maxLogHold;

    private final InstantSource clock;

    LeaseDesk(
            Catalog catalog, Bookkeeper books, CoordinatorSettings settings, InstantSource clock) {

        this.catalog = catalog;
        this.books = books;

        this.clock = clock;
        rules = new LeaseRules(books.ledger(), settings.defaultLeaseDuration());
        pins = new PinRules(books.ledger(), settings.maxPinDuration());
        maxLogHold = settings.maxLogHold();
    }

    public Grants acquire(Acquire call) {
        return decide(rules.acquire(call, catalog::contains, clock.millis()));
    }

    /** Looks for leases that cannot be read, or hold a snapshot that is gone. */
    public MaintenanceMessages.Verified verify(Empty none) {
        Ledger ledger = books.ledger();
        Findings findings = new Findings();
        ledger.unreadableLeases()
                .forEach(
                        id ->
                                findings.problem(
                                        "The lease %s cannot be read, so nothing is retired. Drop it.",
                                        id));
        for (Lease lease : ledger.leases()) {
            lease.holds()
                    .forEach(
                            (bucket, hold) ->
                                    hold.snapshotId().stream()
                                            .filter(id -> ledger.history(bucket).find(id).isEmpty())
                                            .forEach(
                                                    id ->
                                                            findings.problem(
                                                                    "The lease %s holds snapshot %d of bucket %s, which is gone. Its job will re-base.",
                                                                    lease.id(), id, bucket)));
        }
        return findings.result();
    }

    public Renewed renew(Renew call) {
        return decide(rules.renew(call, clock.millis()));
    }

    public Empty release(Release call) {
        return commit(rules.release(call));
    }

    public Empty close(Close call) {
        return commit(rules.close(call));
    }

    public Empty letGo(LetGo call) {
        return commit(rules.letGo(call));
    }

    public Dropped drop(Drop call) {
        return decide(rules.drop(call));
    }

    public SavepointMessages.Pinned pin(SavepointMessages.Pin call) {
        return decide(pins.pin(call, catalog::contains, clock.millis()));
    }

    public SavepointMessages.Retention retention(SavepointMessages.DescribeRetention call) {
        Outlook outlook = new Outlook(books.ledger(), call.leaseName());
        return new SavepointMessages.Retention(
                clock.millis(),
                maxLogHold.toMillis(),
                call.newPartitions().map(outlook::pinnedUntilMillis).orElse(0L),
                call.needs().stream()
                        .filter(need -> catalog.contains(need.bucket()))
                        .map(outlook::of)
                        .toList());
    }

    public Snapshots snapshots(ListSnapshots call) {
        catalog.table(call.bucket().tableId());
        return new Snapshots(
                books.ledger().history(call.bucket()).snapshots().stream()
                        .map(StoredSnapshot::summary)
                        .toList());
    }

    /** What a rule of access needs to know of a view or of leases. */
    public Facts.Answer owners(Facts.Question question) {
        List<Facts.Holder> holders = new ArrayList<>();
        question.leases()
                .ifPresent(
                        named -> {
                            Predicate<LeaseId> isNamed =
                                    id ->
                                            id.name().equals(named.name())
                                                    && named.run()
                                                            .orElse(id.run())
                                                            .equals(id.run());
                            books.ledger().leases().stream()
                                    .filter(lease -> isNamed.test(lease.id()))
                                    .forEach(
                                            lease ->
                                                    holders.add(
                                                            new Facts.Holder(
                                                                    lease.id(),
                                                                    lease.user(),
                                                                    tables(lease))));
                            // No user has the empty name, so such a lease is for an admin of the
                            // server.
                            books.ledger().unreadableLeases().stream()
                                    .filter(isNamed)
                                    .forEach(
                                            id ->
                                                    holders.add(
                                                            new Facts.Holder(
                                                                    id,
                                                                    Optional.of(""),
                                                                    List.of())));
                        });
        Optional<TablePath> view =
                question.viewId().stream()
                        .boxed()
                        .flatMap(id -> catalog.views().find(id).stream())
                        .map(ViewInfo::path)
                        .findFirst();
        return new Facts.Answer(view, holders);
    }

    private List<TablePath> tables(Lease lease) {
        return Stream.concat(
                        lease.holds().keySet().stream().map(BucketId::tableId),
                        lease.newPartitions().stream()
                                .map(SavepointMessages.NewPartitions::tableId))
                .distinct()
                .filter(catalog::contains)
                .map(id -> catalog.table(id).path())
                .toList();
    }

    List<Marks> marks() {
        return LeaseReport.marks(books.ledger(), catalog);
    }

    /** For use on the coordinator's thread only. */
    LeaseReport report(Map<BucketId, LogSummary> logs) {
        return new LeaseReport(catalog, books, logs, clock.millis());
    }

    void expire() {
        List<Change> expired = rules.expire(clock.millis());
        books.commit(expired);
        expired.forEach(
                lease -> LOG.info("Lease {} has expired.", ((Change.RemoveLease) lease).id()));
    }

    void forget(Scope dropped) {
        books.ledger().forget(dropped::contains);
        books.commit(rules.forget(dropped::contains));
    }

    private <R> R decide(LeaseRules.Decision<R> decision) {
        QUOTA.require(books.ledger(), decision.changes());
        books.commit(decision.changes());
        return decision.answer();
    }

    private Empty commit(List<Change> changes) {
        books.commit(changes);
        return new Empty();
    }
}
