package io.flusslite.flink.table;

import io.flusslite.common.filter.Condition;
import io.flusslite.flink.row.Metadata;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.table.data.RowData;

/**
 * What the planner has asked of a scan.
 *
 * @param counts if above 0, the scan gives one row with this many copies of the number of rows
 */
record Pushdown(
        List<String> fields,
        List<Metadata> metadata,
        Optional<Condition> filter,
        Optional<WatermarkStrategy<RowData>> watermarks,
        OptionalLong limit,
        int counts) {
    static Pushdown none(List<String> fields) {
        return new Pushdown(
                fields, List.of(), Optional.empty(), Optional.empty(), OptionalLong.empty(), 0);
    }

    Pushdown withFields(List<String> names) {
        return new Pushdown(names, metadata, filter, watermarks, limit, counts);
    }

    Pushdown withMetadata(List<Metadata> items) {
        return new Pushdown(fields, items, filter, watermarks, limit, counts);
    }

    Pushdown withFilter(Condition condition) {
        return new Pushdown(fields, metadata, Optional.of(condition), watermarks, limit, counts);
    }

    Pushdown withWatermarks(WatermarkStrategy<RowData> strategy) {
        return new Pushdown(fields, metadata, filter, Optional.of(strategy), limit, counts);
    }

    Pushdown withLimit(long rows) {
        return new Pushdown(fields, metadata, filter, watermarks, OptionalLong.of(rows), counts);
    }

    Pushdown withCounts(int copies) {
        return new Pushdown(fields, metadata, filter, watermarks, limit, copies);
    }
}
