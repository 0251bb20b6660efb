package io.flusslite.testkit.drill;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.flink.sink.FlussLiteSink;
import io.flusslite.flink.source.FlussLiteSource;
import io.flusslite.testkit.Deployment;
import io.flusslite.testkit.flink.LocalFlink;
import io.flusslite.testkit.flink.PlannedJob;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What all trials of a drill share: the cluster, the servers, and the job's tables as they were
 * found. Closing it puts those tables back.
 */
record Stage(
        Deployment servers,
        FlussLiteClient client,
        LocalFlink flink,
        List<RecordedTable> inputs,
        List<RecordedTable> outputs,
        Portions portions,
        Duration patience)
        implements AutoCloseable {
    /** Records the tables of some jobs, or says why the jobs cannot be drilled. */
    static Stage of(
            Deployment servers,
            FlussLiteClient client,
            LocalFlink flink,
            List<PlannedJob> jobs,
            Portions portions,
            Duration patience) {
        Map<TablePath, TableInfo> read = new LinkedHashMap<>();
        Map<TablePath, TableInfo> written = new LinkedHashMap<>();
        for (PlannedJob job : jobs) {
            requireDrillable(job);
            job.sources()
                    .forEach(
                            source ->
                                    followedTable(source)
                                            .ifPresent(table -> read.put(table.path(), table)));
            job.sinks()
                    .forEach(
                            sink ->
                                    writtenTable(sink)
                                            .ifPresent(table -> written.put(table.path(), table)));
        }
        for (TableInfo table :
                Stream.concat(read.values().stream(), written.values().stream()).toList()) {
            if (client.admin()
                    .findTable(table.path())
                    .filter(ours -> ours.id() == table.id())
                    .isEmpty()) {
                throw FlussLiteException.invalid(
                        "The job uses %s on another server. A drill rewrites its tables, so give the job the drill's own server, %s.",
                        table.path(), servers.bootstrapServers());
            } else if (read.containsKey(table.path()) && written.containsKey(table.path())) {
                throw FlussLiteException.invalid(
                        "The job writes %s, which it also reads, so it has no final result. Write to another table.",
                        table.path());
            }
        }
        return new Stage(
                servers,
                client,
                flink,
                read.values().stream().map(table -> RecordedTable.of(client, table)).toList(),
                written.values().stream().map(table -> RecordedTable.of(client, table)).toList(),
                portions,
                patience);
    }

    /** The table that a source follows for as long as it runs, if it is such a source. */
    static Optional<TableInfo> followedTable(PlannedJob.End end) {
        return end.source()
                .filter(source -> source instanceof FlussLiteSource && end.isEndless())
                .map(source -> ((FlussLiteSource<?>) source).table());
    }

    static Optional<TableInfo> writtenTable(PlannedJob.End end) {
        return end.sink()
                .filter(FlussLiteSink.class::isInstance)
                .map(sink -> ((FlussLiteSink<?>) sink).table());
    }

    void putBack(List<RecordedTable> tables) {
        tables.forEach(table -> table.putBack(client));
    }

    @Override
    public void close() {
        putBack(inputs);
        putBack(outputs);
    }

    private static void requireDrillable(PlannedJob job) {
        if (job.sources().stream().allMatch(source -> followedTable(source).isEmpty())) {
            throw FlussLiteException.invalid(
                    "The job follows no fluss-lite table, so a drill cannot feed or hold it. Drill a streaming job that reads one.");
        }
        for (PlannedJob.End end : job.sources()) {
            if (followedTable(end).isEmpty() && end.isEndless()) {
                throw FlussLiteException.invalid(
                        "'%s' never ends and is no fluss-lite table, so a drill cannot replay it. Put a sample of its rows in a table, and read that.",
                        end.name());
            }
        }
        if (job.sinks().isEmpty()) {
            throw FlussLiteException.invalid(
                    "The job has no sink, so it has no result. Add one, or use DrillJob.ofStream.");
        }
    }
}
