package io.flusslite.e2e.differential;

import io.flusslite.testkit.flink.Recording;
import io.flusslite.testkit.flink.RunningJob;
import io.flusslite.testkit.junit.FlussLite;
import io.flusslite.testkit.rows.Values;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.runtime.typeutils.ExternalTypeInfo;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/** One Flink job for many queries. Each is planned alone, so that none shares another's scan. */
final class QueryJob {
    private final FlussLite lite;
    private final StreamExecutionEnvironment env;
    private final StreamTableEnvironment sql;

    QueryJob(FlussLite lite, RuntimeExecutionMode mode, int parallelism, ZoneId zone) {
        this.lite = lite;
        env = lite.env(parallelism, new Configuration().set(ExecutionOptions.RUNTIME_MODE, mode));
        sql = lite.sql().on(env);
        sql.getConfig().setLocalTimeZone(zone);
    }

    /** Declares a table in Flink's memory, with the columns of {@code t} and a processing time. */
    QueryJob with(String name, List<Row> rows) {
        DataType type =
                DataTypes.ROW(
                        sql.from("t").getResolvedSchema().getColumns().stream()
                                .map(
                                        column ->
                                                DataTypes.FIELD(
                                                        column.getName(),
                                                        column.getDataType().nullable()))
                                .toList());
        sql.createTemporaryView(
                name,
                env.fromData(rows, ExternalTypeInfo.<Row>of(type)).setParallelism(1),
                Schema.newBuilder().columnByExpression("pt", "PROCTIME()").build());
        return this;
    }

    /** Adds a query. The result gives what it has emitted so far, less what it has retracted. */
    Supplier<Map<Object, Long>> add(String query) {
        Recording<Row> recording = lite.flink().recording();
        DataStream<Row> changes = sql.toChangelogStream(sql.sqlQuery(query));
        changes.sinkTo(recording.sink()).setParallelism(changes.getParallelism());
        return () -> {
            Map<Object, Long> counts = new HashMap<>();
            for (Row row : recording.rows()) {
                boolean adds =
                        row.getKind() == RowKind.INSERT || row.getKind() == RowKind.UPDATE_AFTER;
                Object[] fields =
                        IntStream.range(0, row.getArity()).mapToObj(row::getField).toArray();
                counts.merge(Values.comparable(fields), adds ? 1L : -1L, Long::sum);
            }
            counts.values().removeIf(count -> count == 0);
            return counts;
        };
    }

    boolean plans(String query) {
        try {
            sql.toChangelogStream(sql.sqlQuery(query));
            return true;
        } catch (RuntimeException | AssertionError e) {
            return false;
        }
    }

    /** For a statement that starts no job. */
    void execute(String statement) {
        sql.executeSql(statement);
    }

    RunningJob start() throws Exception {
        return lite.start(env);
    }
}
