package io.flusslite.e2e.standalone.jobs;

import io.flusslite.flink.sink.FlussLiteSerializationSchema;
import io.flusslite.flink.sink.FlussLiteSink;
import io.flusslite.flink.source.FlussLiteDeserializationSchema;
import io.flusslite.flink.source.FlussLiteSource;
import java.io.File;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.types.Row;

/**
 * Numbers the rows of {@code items} within their group, in keyed state, and writes them to {@code
 * numbered} exactly once. It only crawls while a file is there, so a test can catch it
 * mid-snapshot.
 */
public final class Numbering {
    public static final int GROUPS = 10;

    private Numbering() {}

    /** Takes the servers, the database, that file, and perhaps a savepoint. */
    public static void main(String[] arguments) throws Exception {
        Configuration options =
                GlobalConfiguration.loadConfiguration(System.getProperty("flink.conf"));
        options.setString("execution.checkpointing.interval", "500ms");
        if (arguments.length > 3) {
            options.setString("execution.state-recovery.path", arguments[3]);
            options.setString("parallelism.default", "3");
        }
        File brake = new File(arguments[2]);
        StreamExecutionEnvironment env = new StreamExecutionEnvironment(options);
        env.fromSource(
                        FlussLiteSource.<Row>builder()
                                .setBootstrapServers(arguments[0])
                                .setDatabase(arguments[1])
                                .setTable("items")
                                .setDeserializationSchema(FlussLiteDeserializationSchema.row())
                                .build(),
                        WatermarkStrategy.noWatermarks(),
                        "items")
                .uid("items")
                .map(row -> idOf(row, brake), Types.INT)
                .keyBy(id -> id % GROUPS, Types.INT)
                .map(new Count(), Types.ROW(Types.INT, Types.INT))
                .uid("count")
                .sinkTo(
                        FlussLiteSink.<Row>builder()
                                .setBootstrapServers(arguments[0])
                                .setDatabase(arguments[1])
                                .setTable("numbered")
                                .setOption("sink.delivery-guarantee", "exactly-once")
                                .setSerializationSchema(FlussLiteSerializationSchema.row())
                                .build())
                .uid("numbered");
        env.executeAsync();
        System.exit(0);
    }

    private static Integer idOf(Row row, File brake) {
        if (brake.exists()) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
        }
        return (Integer) row.getField(0);
    }

    private static final class Count extends RichMapFunction<Integer, Row> {
        private static final long serialVersionUID = 1;

        private transient ValueState<Integer> count;

        @Override
        public void open(OpenContext context) {
            count = getRuntimeContext().getState(new ValueStateDescriptor<>("count", Types.INT));
        }

        @Override
        public Row map(Integer id) throws Exception {
            count.update(count.value() == null ? 1 : count.value() + 1);
            return Row.of(id, count.value());
        }
    }
}
