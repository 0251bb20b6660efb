package io.flusslite.flink.catalog;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.SavepointMessages;
import io.flusslite.common.table.TablePath;
import io.flusslite.flink.savepoint.Finding;
import io.flusslite.flink.savepoint.Savepoint;
import io.flusslite.flink.savepoint.SavepointReport;
import io.flusslite.flink.savepoint.SavepointReport.OfBucket;
import io.flusslite.flink.savepoint.SavepointReport.OfSource;
import io.flusslite.flink.savepoint.Savepoints;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** The procedures that check and pin a savepoint. Public because Flink calls by reflection. */
public final class SavepointProcedures {
    private SavepointProcedures() {}

    /** {@code CALL sys.check_savepoint(path)}: one row for each bucket, the worst first. */
    public static final class CheckSavepoint implements Procedure {
        private static final String COLUMNS =
                "ROW<`source` STRING, `table` STRING, `partition` STRING, `bucket` INT, verdict STRING,"
                        + " as_it_is_until TIMESTAMP_LTZ(3), restorable_until TIMESTAMP_LTZ(3),"
                        + " `position` STRING, reason STRING>";

        private final Savepoints savepoints;

        CheckSavepoint(Savepoints savepoints) {
            this.savepoints = savepoints;
        }

        @ProcedureHint(
                argument = @ArgumentHint(name = "path", type = @DataTypeHint("STRING")),
                output = @DataTypeHint(COLUMNS))
        public Row[] call(ProcedureContext context, @Nullable String path) {
            List<Map.Entry<Finding, Row>> rows = new ArrayList<>();
            for (OfSource source : savepoints.check(read(path)).sources()) {
                if (source.futurePartitions().isPresent() || source.buckets().isEmpty()) {
                    rows.add(
                            row(
                                    source,
                                    Optional.empty(),
                                    source.futurePartitions().orElse(source.finding())));
                }
                source.buckets()
                        .forEach(
                                bucket ->
                                        rows.add(
                                                row(
                                                        source,
                                                        Optional.of(bucket),
                                                        bucket.finding())));
            }
            return rows.stream()
                    .sorted(Map.Entry.comparingByKey(Finding.WORST_FIRST))
                    .map(Map.Entry::getValue)
                    .toArray(Row[]::new);
        }

        private static Map.Entry<Finding, Row> row(
                OfSource source, Optional<OfBucket> bucket, Finding finding) {
            return Map.entry(
                    finding,
                    Row.of(
                            source.operator(),
                            source.table().map(TablePath::toString).orElse(null),
                            bucket.flatMap(OfBucket::partition).orElse(null),
                            bucket.map(OfBucket::bucket).orElse(null),
                            finding.verdict().name(),
                            instant(finding.asItIsUntilMillis()),
                            instant(finding.restorableUntilMillis()),
                            bucket.map(OfBucket::position).orElse(null),
                            finding.reason().words()));
        }
    }

    /** {@code CALL sys.pin_savepoint(path, '30d')}: one row, or an error if nothing was pinned. */
    public static final class PinSavepoint implements Procedure {
        private final Savepoints savepoints;

        PinSavepoint(Savepoints savepoints) {
            this.savepoints = savepoints;
        }

        @ProcedureHint(
                argument = {
                    @ArgumentHint(name = "path", type = @DataTypeHint("STRING")),
                    @ArgumentHint(name = "duration", type = @DataTypeHint("STRING"))
                },
                output =
                        @DataTypeHint(
                                "ROW<name STRING, expires_at TIMESTAMP_LTZ(3), verdict STRING>"))
        public Row[] call(
                ProcedureContext context, @Nullable String path, @Nullable String duration) {
            Duration length =
                    Savepoints.parseDuration(Objects.requireNonNullElse(duration, "NULL"));
            SavepointReport report = savepoints.pin(read(path), length);
            SavepointMessages.Pinned pin =
                    report.pin()
                            .orElseThrow(
                                    () ->
                                            FlussLiteException.invalid(
                                                    "%s cannot restore, so it was not pinned. %s CALL sys.check_savepoint shows each bucket.",
                                                    report.path(),
                                                    report.finding().reason().words()));
            return new Row[] {
                Row.of(
                        pin.name(),
                        Instant.ofEpochMilli(pin.expiresAtMillis()),
                        report.finding().verdict().name())
            };
        }
    }

    private static Savepoint read(@Nullable String path) {
        return Savepoint.read(Objects.requireNonNullElse(path, ""));
    }

    private static @Nullable Instant instant(OptionalLong millis) {
        return millis.isPresent() ? Instant.ofEpochMilli(millis.getAsLong()) : null;
    }
}
