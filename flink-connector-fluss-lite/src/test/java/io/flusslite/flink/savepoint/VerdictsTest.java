package io.flusslite.flink.savepoint;

import static io.flusslite.common.protocol.SavepointMessages.NEVER_MILLIS;
import static io.flusslite.flink.savepoint.States.bucket;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.admin.Snapshot;
import io.flusslite.common.protocol.SavepointMessages.CommitTime;
import io.flusslite.common.protocol.SavepointMessages.Retained;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.type.DataType;
import io.flusslite.flink.savepoint.SavepointReport.OfBucket;
import io.flusslite.flink.savepoint.SavepointReport.OfSource;
import io.flusslite.flink.source.state.EnumeratorState;
import io.flusslite.flink.source.state.Key;
import io.flusslite.flink.source.state.Split;
import io.flusslite.flink.source.state.StartupMode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** It is 1000 now, the TTL is 100 and a lease holds log for 50 more. Splits are at offset 10. */
class VerdictsTest {
    private static final Snapshot SAVED = new Snapshot(5, 10, 0);
    private static final Split BEFORE = Split.fromSnapshot(bucket(0), SAVED);
    private static final Key KEY = new Key(new byte[] {1});
    private static final Map<String, Split> SPLITS =
            Map.of(
                    "before", BEFORE,
                    "within", BEFORE.afterKey(KEY),
                    "log", BEFORE.afterSnapshot(),
                    "rows", Split.ofSnapshot(bucket(0), SAVED).afterKey(KEY),
                    "to 30", Split.ofLog(bucket(0), 10, OptionalLong.of(30)),
                    "done", BEFORE.abandoned());

    /** A snapshot is id@offset. The leases' times are those of {@link Retained}, in its order. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            # split | log   | commit | snapshots | leases              | reason                     | as it is | restorable
            log     | 0 20  | 950    | 5@10      | 0 0 0 0             | IN_LOG                     | 1050     | 1050
            log     | 0 20  | 950    | 5@10      | 0 0 1070 0          | IN_LOG                     | 1070     | 1070
            log     | 0 20  | 950    | 5@10      | 0 0 5000 0          | IN_LOG                     | 1100     | 1100
            log     | 0 20  | 100    | 5@10      | 0 0 0 5000          | IN_LOG                     | 5000     | 5000
            log     | 0 20  | 100    | 5@10      | 0 0 5000 0          | LOG_PAST_TTL               | 1000     | 1000
            log     | 10 10 |        | 5@10      | 0 0 0 0             | AT_LOG_END                 | 1100     | 1100
            log     | 11 20 |        | 6@20      | 0 0 0 0             | LOG_EXPIRED                |          |
            log     | 0 9   |        | 5@9       | 0 0 0 0             | SERVER_BEHIND              |          |
            to 30   | 0 20  | 950    | 5@10      | 0 0 0 0             | SERVER_BEHIND              |          |
            done    | 11 20 |        | 6@20      | 0 0 0 0             | FINISHED                   | never    | never
            within  | 0 20  | 950    | 5@10 6@20 | 1020 1020 1020 0    | SNAPSHOT_HELD              | 1020     | 1050
            within  | 0 20  | 950    | 5@10 6@20 | 5000 5000 5000 0    | SNAPSHOT_HELD              | 1100     | 1100
            within  | 0 20  | 950    | 5@10 6@20 | 5000 5000 0 5000    | SNAPSHOT_HELD              | 5000     | 5000
            within  | 0 20  | 950    | 5@10 6@20 | 990 990 990 0       | SNAPSHOT_NOT_HELD          | 1000     | 1050
            within  | 0 10  |        | 5@10      | 0 never 0 0         | SNAPSHOT_NOT_HELD          | 1000     | 1100
            within  | 0 20  | 950    | 6@20      | 0 0 0 0             | SNAPSHOT_GONE              |          | 1050
            within  | 11 20 |        | 6@20      | 0 0 0 0             | LOG_EXPIRED                |          |
            within  | 11 20 |        | 5@10 6@20 | 5000 5000 5000 0    | LOG_EXPIRED                |          |
            within  | 0 20  | 950    | 4@8       | 0 0 0 0             | SERVER_BEHIND              |          |
            within  | 0 20  | 950    | 5@12      | 0 0 0 0             | SERVER_BEHIND              |          |
            before  | 0 20  | 950    | 5@10 6@20 | 1020 1020 1020 0    | SNAPSHOT_HELD              | 1020     | never
            before  | 0 20  | 950    | 5@10 6@20 | 5000 5000 5000 0    | SNAPSHOT_HELD              | 1100     | 1100
            before  | 0 20  | 950    | 5@10 6@20 | 0 never 0 0         | SNAPSHOT_NOT_HELD          | 1000     | 1050
            before  | 11 20 |        | 6@20      | 0 0 0 0             | SNAPSHOT_GONE              |          | never
            before  | 11 20 |        | 5@10 6@20 | 5000 5000 5000 0    | LOG_EXPIRED_UNDER_SNAPSHOT |          |
            rows    | 11 20 |        | 5@10 6@20 | 5000 5000 0 0       | SNAPSHOT_HELD              | 5000     | never
            rows    | 11 20 |        | 6@20      | 0 0 0 0             | BOUNDED_SNAPSHOT_GONE      |          | never
            """)
    void decides(
            String split,
            String log,
            Long commit,
            String snapshots,
            String leases,
            Reason reason,
            String asItIs,
            String restorable) {
        long[] bounds = numbers(log);
        long[] held = numbers(leases);
        List<Snapshot> kept =
                Stream.of(snapshots.split(" "))
                        .map(VerdictsTest::numbers)
                        .map(n -> new Snapshot(n[0], n[1], 0))
                        .toList();
        ServerFacts facts =
                facts(
                        7,
                        Map.of(
                                bucket(0),
                                new Retained(
                                        bucket(0), bounds[0], kept, held[0], held[1], held[2],
                                        held[3])),
                        // The leader has yet to hear of the coordinator's start.
                        Map.of(
                                bucket(0),
                                new CommitTime(
                                        bucket(0),
                                        0,
                                        bounds[1],
                                        commit == null
                                                ? OptionalLong.empty()
                                                : OptionalLong.of(commit))));

        assertThat(Verdicts.of(source(List.of(SPLITS.get(split))), facts).finding())
                .isEqualTo(new Finding(reason.verdict(), reason, time(asItIs), time(restorable)));
    }

    @Test
    void whatTheEnumeratorStillHasCountsToo() {
        EnumeratorState state =
                States.enumerator(
                        List.of(new EnumeratorState.Unplanned(bucket(2), StartupMode.FULL, false)),
                        List.of(inLog(1)));
        var source = new SavedSource.Sound("s", "id", state, List.of(inLog(0)));

        OfSource report = Verdicts.of(source, logs(2, number -> number == 1 ? 11 : 0));

        assertThat(report.buckets())
                .map(bucket -> bucket.finding().reason())
                .containsExactly(Reason.IN_LOG, Reason.LOG_EXPIRED, Reason.NOT_STARTED);
        assertThat(report.finding()).isEqualTo(Finding.of(Reason.LOG_EXPIRED));
        assertThat(source.needs(logs(0, number -> 0).table().orElseThrow(), List.of())).hasSize(2);
    }

    @Test
    void aDroppedPartitionRestoresAndADroppedTableDoesNot() {
        var source = source(List.of(Split.ofLog(new BucketId(7, 3, 0), 10, OptionalLong.empty())));
        assertThat(Verdicts.of(source, facts(7, Map.of(), Map.of())).buckets())
                .containsExactly(
                        new OfBucket(
                                Optional.of("#3"),
                                0,
                                "offset 10",
                                Finding.of(Reason.PARTITION_DROPPED)));
        for (var saved : List.of(source, source(List.of()), source(List.of(SPLITS.get("done"))))) {
            assertThat(Verdicts.of(saved, facts(8, Map.of(), Map.of())).finding().reason())
                    .isEqualTo(Reason.TABLE_RECREATED);
            assertThat(
                            Verdicts.of(
                                            saved,
                                            new ServerFacts(
                                                    1000,
                                                    50,
                                                    Optional.empty(),
                                                    List.of(),
                                                    Map.of(),
                                                    Map.of(),
                                                    0))
                                    .finding()
                                    .reason())
                    .isEqualTo(Reason.TABLE_DROPPED);
        }
    }

    @Test
    void theWholeEndsWithItsFirstPart() {
        Finding held = Finding.of(Reason.SNAPSHOT_HELD, 5, 90);
        assertThat(Finding.ofAll(List.of(held, Finding.of(Reason.IN_LOG, 20, 20))))
                .isEqualTo(Finding.of(Reason.IN_LOG, 5, 20));
        assertThat(Finding.ofAll(List.of(held, Finding.of(Reason.SNAPSHOT_GONE))))
                .isEqualTo(Finding.of(Reason.SNAPSHOT_GONE, 0, 90));
    }

    @Test
    void thousandsOfBucketsFitOneScreenWithTheBadOneFirst() {
        OfSource source =
                Verdicts.of(
                        source(IntStream.range(0, 5_000).mapToObj(VerdictsTest::inLog).toList()),
                        logs(5_000, number -> number == 4_321 ? 11 : 0));
        var report =
                new SavepointReport(
                        "file:/s\033[2J",
                        3,
                        1000,
                        source.finding(),
                        List.of(source),
                        Optional.empty());

        assertThat(ReportText.brief(report))
                .hasLineCount(20)
                .doesNotContain("\033")
                .containsSubsequence(
                        "1 bucket: cannot restore",
                        "4321",
                        "offset 10 of [11, 20)",
                        "4999 buckets: restores as it is",
                        "and 4991 more",
                        "The savepoint cannot restore.");
        assertThat(ReportText.full(report)).hasLineCount(5_010);
    }

    @ParameterizedTest
    @CsvSource({
        "30, no unit",
        "soon, expected a duration",
        "-1d, at least",
        "0s, at least",
        "'', expected a duration"
    })
    void aDurationMustBePlain(String text, String words) {
        assertThatThrownBy(() -> Savepoints.parseDuration(text)).hasMessageContaining(words);
    }

    private static Split inLog(int number) {
        return Split.ofLog(bucket(number), 10, OptionalLong.empty());
    }

    private static SavedSource.Sound source(List<Split> assigned) {
        return new SavedSource.Sound("s", "id", States.enumerator(List.of(), List.of()), assigned);
    }

    private static ServerFacts logs(int buckets, IntUnaryOperator start) {
        Map<BucketId, Retained> retained = new HashMap<>();
        Map<BucketId, CommitTime> logs = new HashMap<>();
        for (int i = 0; i < buckets; i++) {
            retained.put(bucket(i), new Retained(bucket(i), 0, List.of(), 0, 0, 0, 0));
            logs.put(
                    bucket(i),
                    new CommitTime(bucket(i), start.applyAsInt(i), 20, OptionalLong.of(950)));
        }
        return facts(7, retained, logs);
    }

    private static ServerFacts facts(
            long tableId, Map<BucketId, Retained> retained, Map<BucketId, CommitTime> logs) {
        TableDefinition definition =
                new TableDefinition(
                        Schema.builder().column("id", DataType.INT).primaryKey("id").build(),
                        List.of(),
                        Map.of("table.log.ttl", "100ms"),
                        Optional.empty(),
                        Map.of());
        return new ServerFacts(
                1000,
                50,
                Optional.of(new TableInfo(tableId, States.TABLE, definition, 1, 0)),
                List.of(),
                retained,
                logs,
                0);
    }

    private static long[] numbers(String text) {
        return Stream.of(text.split("[ @]")).mapToLong(word -> time(word).orElseThrow()).toArray();
    }

    private static OptionalLong time(String text) {
        return text == null
                ? OptionalLong.empty()
                : OptionalLong.of(text.equals("never") ? NEVER_MILLIS : Long.parseLong(text));
    }
}
