package io.flusslite.flink.source;

import io.flusslite.client.ClientOptions;
import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.json.Json;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.KeyEncoder;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableInfo;
import io.flusslite.flink.job.TaskClients;
import io.flusslite.flink.row.FlinkTypes;
import io.flusslite.flink.source.enumerator.Scan;
import io.flusslite.flink.source.state.StartupMode;
import java.io.Serializable;
import java.time.Duration;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.RowType;

/**
 * A source's checked settings, as they travel with the job.
 *
 * @param tableJson the table as it was when the job was planned, which fixes its id
 * @param fields the names of the columns to emit
 * @param zone for a start time that is written without one
 */
record SourceConfig(
        byte[] tableJson,
        List<String> fields,
        Map<String, String> options,
        ZoneId zone,
        boolean bounded)
        implements Serializable {

    /** The enumerator repeats calls itself, and counts them, so its client gives up early. */
    private static final String ENUMERATOR_RETRY_TIMEOUT = "2s";

    TableInfo table() {
        return Json.read(tableJson, TableInfo.class, "The source's table");
    }

    RowType rowType() {
        return FlinkTypes.rowType(table().schema().select(fields));
    }

    /** The columns to emit, and after them the rest of the key, which resuming needs. */
    List<Column> fetchedColumns() {
        Schema schema = table().schema();
        Stream<String> restOfKey =
                schema.primaryKey().stream().filter(name -> !fields.contains(name));
        return schema.select(Stream.concat(fields.stream(), restOfKey).toList());
    }

    KeyEncoder newKeyEncoder() {
        return new KeyEncoder(fetchedColumns(), table().schema().primaryKey());
    }

    Scan scan() {
        StartupMode start = SourceOptions.STARTUP_MODE.get(options);
        long intervalMillis = SourceOptions.DISCOVERY_INTERVAL.get(options).toMillis();
        return new Scan(
                table(),
                start,
                start == StartupMode.TIMESTAMP
                        ? OptionalLong.of(
                                SourceOptions.STARTUP_TIMESTAMP
                                        .get(options)
                                        .apply(zone)
                                        .toEpochMilli())
                        : OptionalLong.empty(),
                bounded,
                intervalMillis > 0 ? OptionalLong.of(intervalMillis) : OptionalLong.empty(),
                TaskClients.patience(options).toMillis());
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
}
