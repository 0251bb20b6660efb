package io.flusslite.server.ingest;

import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.AutoPartitioning;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.KeyEncoder;
import io.flusslite.common.table.PartitionValues;
import io.flusslite.common.table.RowValidator;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.type.Limits;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Tries rows against all that a table would refuse them for, and writes nothing. */
final class RowCheck {
    private final RowMapping mapping;
    private final TableInfo table;
    private final RowValidator validator;
    private final RowBatch batch;
    private final long nowMillis;
    private final ZoneId zone;
    private final Optional<AutoPartitioning> retention;
    private final int[] partitionPositions;
    private final Set<List<String>> partitions = new LinkedHashSet<>();
    private final KeyEncoder key;

    /** The time and zone tell which automatic partitions have expired. */
    RowCheck(RowMapping mapping, long nowMillis, ZoneId zone) {
        this.mapping = mapping;
        this.nowMillis = nowMillis;
        this.zone = zone;
        table = mapping.written().table();
        validator = new RowValidator(mapping.written());
        batch = new RowBatch(table.schema().types());
        retention = table.definition().autoPartitioning();
        partitionPositions =
                table.definition().partitionKey().stream()
                        .mapToInt(table.schema()::indexOf)
                        .toArray();
        key = new KeyEncoder(table.schema().columns(), table.schema().primaryKey());
    }

    /** Empty if the table takes the row. Throws once there are more partitions than it can have. */
    Optional<Findings.BadRow> check(Row row) {
        try {
            batch.truncate(0);
            mapping.encode(row, batch);
            batch.finishRow(ChangeKind.INSERT);
            validator.validate(batch, 0);
            validator.validateSize(batch, 0);
            if (partitionPositions.length > 0) {
                notePartition();
            }
        } catch (RowMapping.BadCell e) {
            return Optional.of(
                    new Findings.BadRow(
                            row.line(), Optional.of(e.column), String.valueOf(e.getMessage())));
        } catch (FlussLiteException e) {
            return Optional.of(
                    new Findings.BadRow(
                            row.line(), Optional.empty(), String.valueOf(e.getMessage())));
        }
        if ((long) partitions.size() * table.bucketCount() > Limits.MAX_BUCKETS) {
            throw FlussLiteException.of(
                    ErrorCode.LIMIT_EXCEEDED,
                    "By line %d it needs %d partitions of %d buckets, but a table has at most %d buckets. Partition by something coarser.",
                    row.line(),
                    partitions.size(),
                    table.bucketCount(),
                    Limits.MAX_BUCKETS);
        }
        return Optional.empty();
    }

    /** That of the row which has just passed. */
    byte[] key() {
        return key.encode(batch, 0);
    }

    /** Those of the rows that have passed. */
    List<List<String>> partitions() {
        return List.copyOf(partitions);
    }

    private void notePartition() {
        List<String> values = new ArrayList<>();
        for (int position : partitionPositions) {
            Column column = table.schema().columns().get(position);
            values.add(
                    PartitionValues.canonical(
                            column, PartitionValues.format(column, batch.column(position), 0)));
        }
        if (!partitions.contains(values)) {
            retention.ifPresent(rule -> rule.requireKept(values, nowMillis, zone));
            partitions.add(values);
        }
    }
}
