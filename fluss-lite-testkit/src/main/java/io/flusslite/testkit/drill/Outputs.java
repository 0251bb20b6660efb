package io.flusslite.testkit.drill;

import static java.util.Objects.requireNonNull;

import io.flusslite.client.TableRow;
import io.flusslite.common.admin.LogBounds;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TableInfo;
import io.flusslite.flink.row.FlinkTypes;
import io.flusslite.testkit.flink.PlannedJob;
import io.flusslite.testkit.flink.Recording;
import io.flusslite.testkit.rows.RowSet;
import io.flusslite.testkit.rows.TableReader;
import io.flusslite.testkit.rows.Values;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.flink.table.data.conversion.DataStructureConverter;
import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/**
 * One trial's results: the tables that its jobs write, and a recording in place of each other sink.
 */
final class Outputs implements AutoCloseable {
    private final Stage stage;
    private final Map<String, Recording<Object>> recordings = new HashMap<>();

    /** Those of the job that was started last, by their names. */
    private final Map<String, Supplier<RowSet>> results = new LinkedHashMap<>();

    private final List<TableReader> logTables = new ArrayList<>();

    private boolean sawUpserts;
    private Map<BucketId, Long> abandonedFrom = Map.of();
    private Map<BucketId, Long> abandonedTo = Map.of();

    Outputs(Stage stage) {
        this.stage = stage;
        stage.putBack(stage.outputs());
    }

    /** Makes a job write nowhere but to the stage's tables and to recordings. */
    void attach(DrillJob job, PlannedJob planned) {
        results.clear();
        logTables.clear();
        int recorded = 0;
        for (PlannedJob.End sink : planned.sinks()) {
            Optional<TableInfo> table = Stage.writtenTable(sink);
            if (table.isPresent()) {
                watch(table.get());
            } else {
                record(job, sink, "output " + ++recorded);
            }
        }
    }

    /** Whether a result that was read has updates without a key, and with nothing retracted. */
    boolean sawUpserts() {
        return sawUpserts;
    }

    /** Where the log tables end now. */
    Map<BucketId, Long> logEnds() {
        return logTables.stream()
                .flatMap(table -> table.bounds().stream())
                .collect(Collectors.toMap(LogBounds::bucket, LogBounds::endOffset, Math::max));
    }

    /**
     * Leaves out what was appended since: going back to a savepoint takes no record out of a log.
     */
    void abandonSince(Map<BucketId, Long> logEnds) {
        abandonedFrom = logEnds;
        abandonedTo = logEnds();
    }

    Map<String, RowSet> read() {
        Map<String, RowSet> read = new LinkedHashMap<>();
        results.forEach((name, rows) -> read.put(name, rows.get()));
        return read;
    }

    @Override
    public void close() {
        recordings.values().forEach(Recording::close);
    }

    private void watch(TableInfo table) {
        TableReader reader = new TableReader(stage.client(), table);
        if (table.schema().hasPrimaryKey()) {
            results.put(table.path().toString(), reader::rows);
        } else {
            logTables.add(reader);
            results.put(table.path().toString(), () -> keptRecords(reader));
        }
    }

    private RowSet keptRecords(TableReader table) {
        List<TableRow> kept = new ArrayList<>();
        for (LogBounds log : table.bounds()) {
            BucketId bucket = log.bucket();
            kept.addAll(
                    table.read(bucket, log.startOffset(), abandonedFrom.getOrDefault(bucket, 0L)));
            kept.addAll(
                    table.read(
                            bucket,
                            Math.max(log.startOffset(), abandonedTo.getOrDefault(bucket, 0L)),
                            log.endOffset()));
        }
        return table.fold(kept);
    }

    private void record(DrillJob job, PlannedJob.End sink, String name) {
        Recording<Object> recording =
                recordings.computeIfAbsent(name, unused -> stage.flink().recording());
        UnaryOperator<Object> readable =
                sink.fieldTypes().map(Outputs::rowDataToRow).orElse(row -> row);
        sink.replaceSink(recording.sink(), "drill " + name);
        results.put(name, () -> fold(recording.rows().stream().map(readable).toList(), job));
    }

    private static UnaryOperator<Object> rowDataToRow(LogicalType[] fields) {
        DataStructureConverter<Object, Object> converter =
                DataStructureConverters.getConverter(
                        TypeConversions.fromLogicalToDataType(RowType.of(fields)));
        converter.open(Thread.currentThread().getContextClassLoader());
        return converter::toExternal;
    }

    private RowSet fold(List<Object> records, DrillJob job) {
        Set<RowKind> kinds =
                records.stream()
                        .filter(record -> record instanceof Row && job.keyOf(record).isEmpty())
                        .map(row -> ((Row) row).getKind())
                        .collect(Collectors.toSet());
        sawUpserts |=
                kinds.contains(RowKind.UPDATE_AFTER) && !kinds.contains(RowKind.UPDATE_BEFORE);
        Map<Object, Object> lastByKey = new HashMap<>();
        Map<Object, Long> counts = new HashMap<>();
        for (Object record : records) {
            boolean retracts =
                    record instanceof Row row
                            && FlinkTypes.changeKind(row.getKind()).isRetraction();
            Object value = requireNonNull(Values.comparable(record));
            job.keyOf(record)
                    .ifPresentOrElse(
                            key ->
                                    lastByKey.compute(
                                            key, (same, before) -> retracts ? null : value),
                            () -> counts.merge(value, retracts ? -1L : 1L, Long::sum));
        }
        counts.values().removeIf(count -> count == 0);
        if (!lastByKey.isEmpty() && !counts.isEmpty()) {
            throw FlussLiteException.invalid(
                    "A sink gets records with a key and others without. Call keyedBy for each of their types.");
        }
        return lastByKey.isEmpty() ? new RowSet.Counted(counts) : new RowSet.Keyed(lastByKey);
    }
}
