package io.flusslite.flink.source.simulation;

import static io.flusslite.flink.source.TestTables.bucket;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.filter.Condition;
import io.flusslite.common.filter.Filter;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.LeaseMessages;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TableInfo;
import io.flusslite.flink.source.TestTables;
import io.flusslite.flink.source.enumerator.Effect;
import io.flusslite.flink.source.enumerator.Enumerator;
import io.flusslite.flink.source.enumerator.LeaseTerms;
import io.flusslite.flink.source.enumerator.Scan;
import io.flusslite.flink.source.state.EnumeratorState;
import io.flusslite.flink.source.state.Hold;
import io.flusslite.flink.source.state.Report;
import io.flusslite.flink.source.state.Split;
import io.flusslite.flink.source.state.StartupMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the enumerator does that no promise of the simulation covers, one history at a time. */
class EnumeratorTest {
    private final SimServer server = new SimServer(TestTables.keyed(2));
    private final Set<Integer> registered = new TreeSet<>();
    private final Map<Integer, List<Split>> assigned = new TreeMap<>();
    private final List<Effect> notices = new ArrayList<>();
    private Scan scan = scan(StartupMode.FULL, OptionalLong.of(1_000));
    private Enumerator enumerator;
    private LeaseId lease;
    private int runs;
    private Predicate<Object> isForbidden = request -> false;

    @BeforeEach
    void writeAndSnapshot() {
        for (BucketId bucket : server.buckets()) {
            server.write(bucket, new Random(1));
            server.takeSnapshot(bucket);
        }
    }

    @Test
    void splitsWaitForTheirReaderAndAReaderWithNoneIsTold() {
        start(3, Optional.empty());
        register(1);
        assertThat(assigned).containsOnlyKeys(1);
        assertThat(enumerator.unassignedCount()).isEqualTo(1);

        register(0);
        register(2);
        assertThat(assigned.values()).hasSize(2).allMatch(splits -> splits.size() == 1);
        assertThat(notices).containsExactly(new Effect.NothingToRead(2));
    }

    @Test
    void newPartitionsGoToTheReadersThatWereRestoredWithFewest() {
        EnumeratorState state = readAndCheckpoint();
        List<Split> both = assigned.get(0);
        server.addPartition();

        start(2, Optional.of(state));
        register(1);
        assertThat(assigned).isEmpty();
        register(0, both);

        assertThat(assigned).containsOnlyKeys(1);
        assertThat(assigned.get(1)).hasSize(2);
    }

    @Test
    void latestIsResolvedOnceAndALaterPartitionIsReadFromItsStart() {
        scan = scan(StartupMode.LATEST, OptionalLong.of(1_000));
        start(2, Optional.empty());
        register(0);
        EnumeratorState state = enumerator.snapshot(1, server.nowMillis);
        server.addPartition();
        server.buckets().forEach(bucket -> server.write(bucket, new Random(2)));

        start(1, Optional.of(state));
        register(0);

        assertThat(assigned.get(0))
                .extracting(split -> split.bucket() + "@" + split.logOffset())
                .containsExactly("7/1/1@1", "7/2/0@0", "7/2/1@0");
    }

    @Test
    void withoutDiscoveryEvenARestoreAddsNoPartition() {
        scan = scan(StartupMode.FULL, OptionalLong.empty());
        EnumeratorState state = readAndCheckpoint();
        server.addPartition();

        start(1, Optional.of(state));
        register(0, List.of());

        assertThat(assigned).isEmpty();
    }

    @Test
    void aRestoredSourceWithoutReadersTakesNoLease() {
        EnumeratorState state = readAndCheckpoint();
        LeaseId first = lease;

        start(1, Optional.of(state));

        assertThat(server.leaseIds()).containsExactly(first);
    }

    @Test
    void aClosedPredecessorGoesWithTheFirstCheckpointAndARunningOneStays() {
        EnumeratorState state = readAndCheckpoint();
        List<Split> splits = assigned.get(0);
        LeaseId first = lease;
        Enumerator owner = enumerator;

        restoreAndCheckpoint(state, splits);
        assertThat(server.leaseIds()).contains(first);

        owner.close(server.nowMillis).forEach(call -> server.answer(call.request()));
        restoreAndCheckpoint(state, splits);
        assertThat(server.leaseIds()).doesNotContain(first);
        assertThat(enumerator.snapshot(3, server.nowMillis).runs()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(classes = {LeaseMessages.Renew.class, LeaseMessages.LetGo.class})
    void anotherUsersPredecessorIsAskedForOnceAndLeftToExpire(Class<?> firstRefused) {
        EnumeratorState state = readAndCheckpoint();
        List<Split> splits = assigned.get(0);
        LeaseId first = lease;
        enumerator.close(server.nowMillis).forEach(call -> server.answer(call.request()));
        List<Object> refused = new ArrayList<>();
        isForbidden =
                request ->
                        firstRefused.isInstance(request)
                                && request.toString().contains(first.run())
                                && refused.add(request);

        restoreAndCheckpoint(state, splits);
        for (int i = 0; i < 6; i++) {
            server.nowMillis += SimServer.LEASE_MILLIS / 3;
            settle();
            server.expireLeases();
            assertThat(server.leaseIds()).contains(lease);
        }

        assertThat(refused).hasSize(1);
        assertThat(server.leaseIds()).containsExactly(lease);
        assertThat(checkpoint(3).runs()).hasSize(1);
    }

    @ParameterizedTest
    @EnumSource(
            value = ErrorCode.class,
            names = {"FORBIDDEN", "UNAUTHENTICATED"})
    void aJobThatMayNoLongerRenewItsOwnLeaseFails(ErrorCode code) {
        scan = scan(StartupMode.FULL, OptionalLong.empty());
        readAndCheckpoint();

        assertThatThrownBy(() -> failNextCall(code))
                .hasMessageStartingWith("Cannot read db.t: Refused.");
    }

    @Test
    void aRunWhoseCheckpointsWereAllAbortedIsDroppedOnClose() {
        start(1, Optional.empty());
        register(0);
        enumerator.snapshot(1, server.nowMillis);
        enumerator.onCheckpointAborted(1);

        enumerator.close(server.nowMillis).forEach(call -> server.answer(call.request()));

        assertThat(server.leaseIds()).isEmpty();
    }

    @Test
    void aLeaseThatARebaseMadeAnewIsFilledAgain() {
        readAndCheckpoint();
        server.answer(new LeaseMessages.Drop(lease.name(), Optional.empty()));
        server.write(bucket(0), new Random(3));
        server.takeSnapshot(bucket(0));

        enumerator.onSnapshotLost(new Effect.Attempt(0, 0), assigned.get(0).get(0).hold());
        settle();
        server.nowMillis += SimServer.LEASE_MILLIS / 3;
        settle();

        assertThat(server.lease(lease).orElseThrow().holds()).containsOnlyKeys(server.buckets());
    }

    @Test
    void onlyARecoveredReportMayNameAnUnknownSplit() {
        readAndCheckpoint();
        List<Split> stranger =
                List.of(
                        Split.ofLog(
                                new BucketId(TestTables.TABLE_ID, 42, 0), 0, OptionalLong.empty()));

        assertThatThrownBy(() -> enumerator.onReport(0, Report.atCheckpoint(2, stranger), 0))
                .hasMessageContaining("no split was issued");
        enumerator.onReport(0, Report.onRecovery(stranger), 0);
        assertThatCode(() -> enumerator.onReport(0, Report.atCheckpoint(2, stranger), 0))
                .doesNotThrowAnyException();
    }

    @Test
    void failingRenewalsNeverFailTheJob() {
        scan = scan(StartupMode.FULL, OptionalLong.empty());
        readAndCheckpoint();

        for (int i = 0; i < 3; i++) {
            assertThat(failNextCall(ErrorCode.INTERNAL).api()).isEqualTo(Api.RENEW_LEASE);
        }
    }

    @Test
    void aServerThatStaysAwayFailsAJobThatCannotBegin() {
        start(1, Optional.empty());
        enumerator.onReaderAdded(0);
        failNextCall(ErrorCode.UNAVAILABLE);

        assertThatThrownBy(() -> failNextCall(ErrorCode.UNAVAILABLE))
                .hasMessage(
                        "Cannot read db.t: Refused. Gave up after 60000 ms. Check the server, or raise"
                                + " 'client.retry-timeout'.");
    }

    @Test
    void aRestoredJobWithoutCheckpointsLetsGoOfItsPredecessorAfterOneDuration() {
        EnumeratorState state = readAndCheckpoint();
        List<Split> splits = assigned.get(0);
        enumerator.close(server.nowMillis).forEach(call -> server.answer(call.request()));
        start(1, Optional.of(state));
        register(0, splits);
        assertThat(server.leaseIds()).hasSize(2);

        server.nowMillis += SimServer.LEASE_MILLIS;
        settle();

        assertThat(server.leaseIds()).containsExactly(lease);
    }

    @Test
    void aBoundedReadTakesACurrentSnapshotAndOtherwiseAView() {
        server.write(bucket(1), new Random(2));
        scan = bounded(server.table, Filter.EVERY_ROW);

        readAndCheckpoint();

        assertThat(assigned.get(0))
                .map(split -> split.phase().getClass().getSimpleName())
                .containsExactly("InSnapshot", "InView");
    }

    @Test
    void aWiderFilterAddsItsPartitionsThoughDiscoveryIsOff() {
        OptionalLong none = OptionalLong.empty();
        scan =
                new Scan(
                        server.table,
                        StartupMode.FULL,
                        none,
                        false,
                        none,
                        0,
                        none,
                        new Filter.AnyOf(List.of()));
        EnumeratorState state = readAndCheckpoint();
        assertThat(assigned).isEmpty();
        server.addPartition();

        scan = scan(StartupMode.FULL, none);
        restoreAndCheckpoint(state, List.of());

        assertThat(assigned.get(0)).map(Split::bucket).containsExactly(bucket(0), bucket(1));
    }

    @Test
    void aReadByKeyHasOneSplitAndNoLease() {
        scan = bounded(server.table, Condition.equal("k", 3).bind(server.table.schema()));

        readAndCheckpoint();

        assertThat(assigned.get(0))
                .singleElement()
                .matches(split -> split.phase() instanceof Split.InView);
        assertThat(server.leaseIds()).isEmpty();
    }

    @Test
    void failingRenewalsLeaveRoomForOtherCalls() {
        readAndCheckpoint();

        for (int round = 0; round < 2; round++) {
            Object first = failNextCall(ErrorCode.UNAVAILABLE).api();
            Object second = failNextCall(ErrorCode.UNAVAILABLE).api();
            assertThat(List.of(first, second))
                    .containsExactlyInAnyOrder(Api.RENEW_LEASE, Api.LIST_PARTITIONS);
        }
    }

    @Test
    void aServerWithOnlyOlderSnapshotsThanTheLostOneFailsTheJob() {
        readAndCheckpoint();
        Hold lost = new Hold(bucket(0), OptionalLong.of(99), 1);

        enumerator.onSnapshotLost(new Effect.Attempt(0, 0), lost);

        assertThatThrownBy(this::settle).hasMessageContaining("The server's data is older");
    }

    @Test
    void aDroppedTableFailsTheJobAtOnce() {
        start(1, Optional.empty());
        enumerator.onReaderAdded(0);

        assertThatThrownBy(() -> failNextCall(ErrorCode.TABLE_NOT_FOUND))
                .hasMessageContaining("table id 7 has been dropped");
    }

    @Test
    void refusesStateOfAnotherTableOrAnotherKindOfRead() {
        Optional<EnumeratorState> state = Optional.of(readAndCheckpoint());
        TableInfo old = server.table;
        TableInfo recreated = new TableInfo(8, old.path(), old.definition(), 2, 0);
        OptionalLong none = OptionalLong.empty();

        scan = new Scan(recreated, StartupMode.FULL, none, false, none, 0, none, Filter.EVERY_ROW);
        assertThatThrownBy(() -> start(1, state)).hasMessageContaining("of another table");
        scan = bounded(old, Filter.EVERY_ROW);
        assertThatThrownBy(() -> start(1, state)).hasMessageContaining("an unbounded read");
    }

    private Scan scan(StartupMode start, OptionalLong discoveryMillis) {
        return new Scan(
                server.table,
                start,
                OptionalLong.empty(),
                false,
                discoveryMillis,
                60_000,
                OptionalLong.empty(),
                Filter.EVERY_ROW);
    }

    private EnumeratorState readAndCheckpoint() {
        start(1, Optional.empty());
        register(0);
        return checkpoint(1);
    }

    private void restoreAndCheckpoint(EnumeratorState state, List<Split> splits) {
        start(1, Optional.of(state));
        register(0, splits);
        checkpoint(2);
    }

    private EnumeratorState checkpoint(long id) {
        EnumeratorState state = enumerator.snapshot(id, server.nowMillis);
        enumerator.onCheckpointComplete(id);
        settle();
        return state;
    }

    private void start(int parallelism, Optional<EnumeratorState> state) {
        registered.clear();
        assigned.clear();
        lease = new LeaseId("name", "run-" + runs++);
        LeaseTerms terms = new LeaseTerms(lease, "test", OptionalLong.empty());
        enumerator = new Enumerator(scan, terms, parallelism, state, server.nowMillis);
        settle();
    }

    private void register(int subtask) {
        register(subtask, List.of());
    }

    private void register(int subtask, List<Split> restored) {
        registered.add(subtask);
        enumerator.onReaderAdded(subtask);
        enumerator.onReport(subtask, Report.onRecovery(restored), server.nowMillis);
        settle();
    }

    private Effect.Call<?, ?> failNextCall(ErrorCode code) {
        server.nowMillis += scan.patienceMillis();
        var call = (Effect.Call<?, ?>) enumerator.decide(registered, server.nowMillis).get(0);
        enumerator.onFailure(
                call,
                new FlussLiteException(code, "Refused. Gave up after 2000 ms. Check the server."),
                server.nowMillis);
        return call;
    }

    private static Scan bounded(TableInfo table, Filter filter) {
        OptionalLong none = OptionalLong.empty();
        return new Scan(table, StartupMode.FULL, none, true, none, 0, none, filter);
    }

    private void settle() {
        for (List<Effect> effects = decide(); !effects.isEmpty(); effects = decide()) {
            for (Effect effect : effects) {
                if (effect instanceof Effect.Call<?, ?> call) {
                    answer(call);
                } else if (effect instanceof Effect.Assign assign) {
                    assigned.computeIfAbsent(assign.subtask(), subtask -> new ArrayList<>())
                            .addAll(assign.splits());
                } else {
                    notices.add(effect);
                }
            }
        }
    }

    private <R> void answer(Effect.Call<?, R> call) {
        if (isForbidden.test(call.request())) {
            enumerator.onFailure(
                    call,
                    new FlussLiteException(ErrorCode.FORBIDDEN, "Not yours."),
                    server.nowMillis);
        } else {
            enumerator.onAnswer(call, call.api().response().cast(server.answer(call.request())));
        }
    }

    private List<Effect> decide() {
        server.nowMillis += 25;
        return enumerator.decide(registered, server.nowMillis);
    }
}
