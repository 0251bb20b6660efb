package io.flusslite.flink.source;

import io.flusslite.client.ClientOptions;
import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.config.Option;
import io.flusslite.common.json.Json;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.KeyEncoder;
import io.flusslite.common.table.TableInfo;
import io.flusslite.flink.job.TaskClients;
import io.flusslite.flink.row.FlinkTypes;
import io.flusslite.flink.source.enumerator.Scan;
import io.flusslite.flink.source.reader.RowShape;
import io.flusslite.flink.source.reader.View;
import io.flusslite.flink.source.state.StartupMode;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import org.apache.flink.table.types.logical.RowType;

/**
 * A source's checked settings, as they travel with the job.
 *
 * @param tableJson the table as it was when the job was planned, which fixes its id
 * @param zone for a time that is written without one
 */
record SourceConfig(byte[] tableJson, Output output, Map<String, String> options, ZoneId zone)
        implements Serializable {
    /** The enumerator repeats calls itself, and counts them, so its client gives up early. */
    private static final String ENUMERATOR_RETRY_TIMEOUT = "2s";

    TableInfo table() {
        return Json.read(tableJson, TableInfo.class, "The source's table");
    }

    boolean bounded() {
        return SourceOptions.BOUNDED_MODE.get(options) != SourceOptions.BoundedMode.UNBOUNDED;
    }

    /** It also fetches the key, which resuming needs, and what a filter on rows looks at. */
    RowShape shape() {
        TableInfo table = table();
        Set<Integer> needed =
                new HashSet<>(Column.ids(table.schema().select(table.schema().primaryKey())));
        output.filterOf(Filtering.ROWS).columnIds().forEach(needed::add);
        return new RowShape(table, output.view(), output.fields(), output.metadata(), needed);
    }

    RowType rowType() {
        return FlinkTypes.rowType(shape().emitted());
    }

    KeyEncoder newKeyEncoder() {
        return new KeyEncoder(shape().fetched(), table().schema().primaryKey());
    }

    Scan scan() {
        StartupMode start = SourceOptions.STARTUP_MODE.get(options);
        long intervalMillis = SourceOptions.DISCOVERY_INTERVAL.get(options).toMillis();
        return new Scan(
                table(),
                start == StartupMode.FULL && output.view() != View.ROWS
                        ? StartupMode.EARLIEST
                        : start,
                start == StartupMode.TIMESTAMP
                        ? millis(SourceOptions.STARTUP_TIMESTAMP)
                        : OptionalLong.empty(),
                bounded(),
                intervalMillis > 0 ? OptionalLong.of(intervalMillis) : OptionalLong.empty(),
                TaskClients.patience(options).toMillis(),
                SourceOptions.BOUNDED_MODE.get(options) == SourceOptions.BoundedMode.TIMESTAMP
                        ? millis(SourceOptions.BOUNDED_TIMESTAMP)
                        : OptionalLong.empty(),
                output.filter());
    }

    OptionalLong leaseDurationMillis() {
        return SourceOptions.LEASE_DURATION.find(options).stream()
                .mapToLong(Duration::toMillis)
                .findFirst();
    }

    FlussLiteClient connectReader() {
        return TaskClients.connect(options);
    }

    FlussLiteClient connectEnumerator() {
        Map<String, String> changed = new HashMap<>(options);
        changed.put(ClientOptions.RETRY_TIMEOUT.key(), ENUMERATOR_RETRY_TIMEOUT);
        return FlussLiteClient.connect(changed);
    }

    /** Without the options, which may hold a password. */
    @Override
    public String toString() {
        return "SourceConfig[" + table().path() + "]";
    }

    private OptionalLong millis(Option<Function<ZoneId, Instant>> time) {
        return OptionalLong.of(time.get(options).apply(zone).toEpochMilli());
    }
}
