package io.flusslite.flink.savepoint;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.transport.Futures;
import io.flusslite.common.config.Parsers;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.DataMessages.BucketOffset;
import io.flusslite.common.protocol.SavepointMessages.CommitTime;
import io.flusslite.common.protocol.SavepointMessages.DescribeRetention;
import io.flusslite.common.protocol.SavepointMessages.Need;
import io.flusslite.common.protocol.SavepointMessages.NewPartitions;
import io.flusslite.common.protocol.SavepointMessages.Pin;
import io.flusslite.common.protocol.SavepointMessages.PinRun;
import io.flusslite.common.protocol.SavepointMessages.Pinned;
import io.flusslite.common.protocol.SavepointMessages.Retained;
import io.flusslite.common.protocol.SavepointMessages.Retention;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.flink.savepoint.SavepointReport.OfSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Checks savepoints against a server, and pins them. Every method blocks. */
public final class Savepoints {
    /** Each may cost its leader a read of the remote tier, and all must fit one request's time. */
    private static final int BUCKETS_IN_A_CALL = 500;

    private final FlussLiteClient client;

    public Savepoints(FlussLiteClient client) {
        this.client = client;
    }

    /** Reads a pin's duration as a user wrote it. */
    public static Duration parseDuration(String text) {
        try {
            // Options take a bare number for milliseconds, which nobody means here.
            if (text.strip().matches("\\d+")) {
                throw new IllegalArgumentException("it has no unit, as in 12h or 30d");
            }
            return Parsers.durationOfAtLeast(Duration.ofSeconds(1)).apply(text.strip());
        } catch (IllegalArgumentException e) {
            throw FlussLiteException.invalid("Cannot pin for '%.40s': %s.", text, e.getMessage());
        }
    }

    /** Changes nothing on the server. */
    public SavepointReport check(Savepoint savepoint) {
        // Asked first and once, so that every source is judged as of the same moment.
        Retention clock = retention("", List.of(), Optional.empty());
        List<OfSource> sources = new ArrayList<>();
        for (SavedSource saved : savepoint.sources()) {
            sources.add(
                    saved instanceof SavedSource.Sound source
                            ? Verdicts.of(source, facts(source, clock))
                            : Verdicts.of((SavedSource.Unreadable) saved));
        }
        return new SavepointReport(
                savepoint.path(),
                savepoint.checkpointId(),
                clock.nowMillis(),
                Finding.ofAll(sources.stream().map(OfSource::finding).toList()),
                sources,
                Optional.empty());
    }

    /** Pins a savepoint unless it cannot restore, and reports on it as it then is. */
    public SavepointReport pin(Savepoint savepoint, Duration duration) {
        SavepointReport before = check(savepoint);
        if (!before.restores()) {
            return before;
        }
        List<PinRun> runs =
                savepoint.sources().stream()
                        .map(SavedSource.Sound.class::cast)
                        .map(this::pinRun)
                        .toList();
        Pin request =
                new Pin(
                        "pin-" + savepoint.fingerprint(),
                        savepoint.path(),
                        duration.toMillis(),
                        runs);
        Pinned pinned;
        try {
            pinned = Futures.await(client.leases().pin(request));
        } catch (FlussLiteException e) {
            SavepointReport now =
                    e.code() == ErrorCode.OFFSET_OUT_OF_RANGE ? check(savepoint) : before;
            if (now.restores()) {
                throw e;
            }
            return now; // Its log has expired since the first check.
        }
        return check(savepoint).with(pinned);
    }

    private PinRun pinRun(SavedSource.Sound source) {
        TableInfo table =
                tableOf(source)
                        .orElseThrow(
                                () ->
                                        FlussLiteException.of(
                                                ErrorCode.TABLE_NOT_FOUND,
                                                "Table %s has just been dropped, so the savepoint cannot restore. Nothing was pinned.",
                                                source.enumerator().table()));
        return new PinRun(
                source.operatorId(),
                source.needs(table, client.admin().partitions(table)),
                Unstarted.newPartitions(source.enumerator(), table));
    }

    private Optional<TableInfo> tableOf(SavedSource.Sound source) {
        return client.admin().findTable(source.enumerator().tableId());
    }

    private ServerFacts facts(SavedSource.Sound source, Retention clock) {
        String leaseName = source.enumerator().leaseName();
        Optional<TableInfo> saved = tableOf(source);
        List<Partition> partitions = saved.map(client.admin()::partitions).orElse(List.of());

        long pinnedUntil =
                saved.flatMap(table -> Unstarted.newPartitions(source.enumerator(), table))
                        .map(wanted -> retention(leaseName, List.of(), Optional.of(wanted)))
                        .map(Retention::newPartitionsPinnedUntilMillis)
                        .orElse(0L);
        Map<BucketId, Retained> retained = new HashMap<>();
        Map<BucketId, CommitTime> logs = new HashMap<>();
        List<Need> needs = saved.map(table -> source.needs(table, partitions)).orElse(List.of());
        for (int from = 0; from < needs.size(); from += BUCKETS_IN_A_CALL) {
            List<Need> page = needs.subList(from, Math.min(from + BUCKETS_IN_A_CALL, needs.size()));
            retention(leaseName, page, Optional.empty())
                    .buckets()
                    .forEach(kept -> retained.put(kept.bucket(), kept));
            List<BucketOffset> positions =
                    page.stream()
                            .filter(need -> retained.containsKey(need.bucket()))
                            .map(need -> new BucketOffset(need.bucket(), need.logOffset()))
                            .toList();
            client.admin().commitTimes(positions).forEach(log -> logs.put(log.bucket(), log));
        }
        // Last, so that a table that goes meanwhile is not taken for dropped partitions.
        Optional<TableInfo> table =
                tableOf(source).or(() -> client.admin().findTable(source.enumerator().table()));

        return new ServerFacts(
                clock.nowMillis(),
                clock.maxLogHoldMillis(),
                table,
                partitions,
                retained,
                logs,
                pinnedUntil);
    }

    private Retention retention(
            String leaseName, List<Need> needs, Optional<NewPartitions> newPartitions) {
        return Futures.await(
                client.leases().retention(new DescribeRetention(leaseName, needs, newPartitions)));
    }
}
