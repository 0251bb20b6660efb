package io.flusslite.flink.savepoint;

import static io.flusslite.common.protocol.SavepointMessages.NEVER_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.protocol.SavepointMessages.CommitTime;
import io.flusslite.common.protocol.SavepointMessages.LogNeed;
import io.flusslite.common.protocol.SavepointMessages.Need;
import io.flusslite.common.protocol.SavepointMessages.NewPartitions;
import io.flusslite.common.protocol.SavepointMessages.Retained;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.type.DataType;
import io.flusslite.flink.savepoint.SavepointReport.OfSource;
import io.flusslite.flink.source.state.EnumeratorState;
import io.flusslite.flink.source.state.EnumeratorState.Unplanned;
import io.flusslite.flink.source.state.LaterPartitions;
import io.flusslite.flink.source.state.StartupMode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** It is 1000 now, the TTL is 100, and each log began at 950. The job has listed partition 4. */
class UnstartedTest {
    private static final Optional<List<Long>> LISTED = Optional.of(List.of(4L));

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            # later          | partition | log start | pin  | listed | reason            | until
            FROM_OFFSET_ZERO | 5         | 0         | 0    | 1      | IN_LOG            | 1050
            FROM_OFFSET_ZERO | 5         | 0         | 5000 | 1      | IN_LOG            | 5000
            FROM_OFFSET_ZERO | 5         | 1         | 0    | 1      | LOG_EXPIRED       |
            FROM_OFFSET_ZERO | 3         | 1         | 0    | 0      | FUTURE_PARTITIONS | 1100
            FROM_OFFSET_ZERO | 4         | 1         | 1020 | 0      | FUTURE_PARTITIONS | 1100
            FROM_OFFSET_ZERO | 4         | 1         | 5000 | 0      | FUTURE_PARTITIONS | 5000
            FROM_SNAPSHOT    | 5         | 1         | 0    | 1      | NOT_STARTED       | -1
            IGNORED          | 5         | 1         | 0    | 0      | NOT_STARTED       | -1
            """)
    void judgesPartitionsThatTheJobHasNotSeen(
            LaterPartitions later,
            long partition,
            long logStart,
            long pin,
            int listed,
            Reason reason,
            Long until) {
        OfSource report =
                judge(
                        source(later, LISTED, List.of()),
                        table(later == LaterPartitions.FROM_SNAPSHOT),
                        partition,
                        logStart,
                        pin);

        long time = until == null || until < 0 ? NEVER_MILLIS : until;
        assertThat(report.finding()).isEqualTo(Finding.of(reason, time, time));
        assertThat(report.buckets()).hasSize(listed);
        assertThat(report.futurePartitions().isPresent())
                .isEqualTo(later == LaterPartitions.FROM_OFFSET_ZERO);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            # start  | keyed | found later | once log has expired | pinned
            FULL     | false | true        | LOG_EXPIRED          | ALWAYS
            EARLIEST | true  | true        | LOG_EXPIRED          | ALWAYS
            FULL     | true  | true        | NOT_STARTED          |
            FULL     | false | false       | NOT_STARTED          | WHAT_REMAINS
            LATEST   | false | false       | NOT_STARTED          |
            """)
    void judgesUnplannedBuckets(
            StartupMode start, boolean keyed, boolean foundLater, Reason reason, LogNeed pinned) {
        var source =
                source(
                        LaterPartitions.IGNORED,
                        LISTED,
                        List.of(new Unplanned(new BucketId(7, 4, 0), start, foundLater)));

        assertThat(judge(source, table(keyed), 4, 1, 0).buckets())
                .map(bucket -> bucket.finding().reason())
                .containsExactly(reason);
        assertThat(source.needs(table(keyed), partitions(4)))
                .map(Need::log)
                .isEqualTo(Stream.ofNullable(pinned).toList());
    }

    @Test
    void aJobThatHasListedNothingTakesWhatRemains() {
        var source = source(LaterPartitions.FROM_OFFSET_ZERO, Optional.empty(), List.of());
        assertThat(judge(source, table(false), 5, 1, 0).finding().verdict())
                .isEqualTo(Verdict.AS_IT_IS);
        assertThat(source.needs(table(false), partitions(5)))
                .map(Need::log)
                .containsExactly(LogNeed.WHAT_REMAINS);
    }

    @Test
    void theReportShowsWhatAPinWouldHold() {
        var source = source(LaterPartitions.FROM_OFFSET_ZERO, LISTED, List.of());
        OfSource judged = judge(source, table(false), 5, 1, 0);

        assertThat(Unstarted.newPartitions(source.enumerator(), table(false)))
                .hasValue(new NewPartitions(7, 4));
        assertThat(
                        ReportText.brief(
                                new SavepointReport(
                                        "s",
                                        3,
                                        1000,
                                        judged.finding(),
                                        List.of(judged),
                                        Optional.empty())))
                .containsSubsequence(
                        "day=5/0",
                        "not started, offset 0 of [1, 20)",
                        "Future partitions: restorable until 1970-01-01T00:00:01Z");
    }

    private static OfSource judge(
            SavedSource.Sound source, TableInfo table, long partition, long logStart, long pin) {
        Map<BucketId, Retained> retained = new HashMap<>();
        Map<BucketId, CommitTime> logs = new HashMap<>();
        for (Need need : source.needs(table, partitions(partition))) {
            BucketId bucket = need.bucket();
            retained.put(bucket, new Retained(bucket, logStart, List.of(), 0, 0, 0, pin));
            logs.put(
                    bucket,
                    new CommitTime(
                            bucket,
                            logStart,
                            20,
                            logStart == 0 ? OptionalLong.of(950) : OptionalLong.empty()));
        }
        return Verdicts.of(
                source,
                new ServerFacts(
                        1000, 50, Optional.of(table), partitions(partition), retained, logs, pin));
    }

    private static List<Partition> partitions(long id) {
        return List.of(new Partition(id, List.of(Long.toString(id))));
    }

    private static SavedSource.Sound source(
            LaterPartitions later, Optional<List<Long>> listed, List<Unplanned> unplanned) {
        var runs = States.enumerator(List.of(), List.of()).runs();
        return new SavedSource.Sound(
                "s",
                "id",
                new EnumeratorState(
                        7,
                        States.TABLE,
                        false,
                        runs,
                        listed,
                        listed.isPresent() ? 4 : 0,
                        later,
                        unplanned,
                        List.of(),
                        List.of()),
                List.of());
    }

    private static TableInfo table(boolean keyed) {
        Schema.Builder columns =
                Schema.builder().column("id", DataType.INT).column("day", DataType.STRING);
        Schema schema = (keyed ? columns.primaryKey("id", "day") : columns).build();
        return new TableInfo(
                7,
                States.TABLE,
                new TableDefinition(
                        schema,
                        List.of("day"),
                        Map.of("table.log.ttl", "100ms"),
                        Optional.empty(),
                        Map.of()),
                1,
                0);
    }
}
