package io.flusslite.testkit.drill;

import io.flusslite.flink.source.FlussLiteDeserializationSchema;
import io.flusslite.flink.source.FlussLiteSource;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/** Jobs that keep a running total for each account, rightly and wrongly. */
record Sums(String bootstrapServers) {
    public record Total(int account, long amount) {}

    /** The changes of a table of (id, account, amount). */
    DataStream<Row> changes(
            StreamExecutionEnvironment env, String table, WatermarkStrategy<Row> watermarks) {
        FlussLiteSource<Row> source =
                FlussLiteSource.<Row>builder()
                        .setBootstrapServers(bootstrapServers)
                        .setTable(table)
                        .setDeserializationSchema(FlussLiteDeserializationSchema.row())
                        .build();
        return env.fromSource(source, watermarks, table).uid("source");
    }

    DrillJob job(Adder adder, String uid) {
        return over("payments", adder, uid);
    }

    DrillJob over(String table, Adder adder, String uid) {
        return DrillJob.ofStream(env -> totals(env, table, adder, uid))
                .keyedBy(Total.class, Total::account);
    }

    DataStream<Total> totals(
            StreamExecutionEnvironment env, String table, Adder adder, String uid) {
        SingleOutputStreamOperator<Total> totals =
                changes(env, table, WatermarkStrategy.noWatermarks())
                        .keyBy(row -> row.<Integer>getFieldAs(1), Types.INT)
                        .map(adder, TypeInformation.of(Total.class))
                        .name("Sum");
        return uid == null ? totals : totals.uid(uid);
    }

    abstract static class Adder extends RichMapFunction<Row, Total> {
        abstract long add(int account, long amount) throws IOException;

        @Override
        public Total map(Row row) throws IOException {
            boolean adds = row.getKind() == RowKind.INSERT || row.getKind() == RowKind.UPDATE_AFTER;
            int account = row.getFieldAs(1);
            long amount = row.getFieldAs(2);
            return new Total(account, add(account, adds ? amount : -amount));
        }
    }

    static class InState extends Adder {
        private final String name;
        private transient ValueState<Long> total;

        InState(String name) {
            this.name = name;
        }

        @Override
        public void open(OpenContext context) {
            total = getRuntimeContext().getState(new ValueStateDescriptor<>(name, Types.LONG));
        }

        @Override
        long add(int account, long amount) throws IOException {
            total.update(Objects.requireNonNullElse(total.value(), 0L) + amount);
            return total.value();
        }
    }

    /** The same state, shown in cents. */
    static final class InCents extends InState {
        InCents() {
            super("total");
        }

        @Override
        long add(int account, long amount) throws IOException {
            return 100 * super.add(account, amount);
        }
    }

    static final class InAField extends Adder {
        private final Map<Integer, Long> totals = new HashMap<>();

        @Override
        long add(int account, long amount) {
            return totals.merge(account, amount, Long::sum);
        }
    }

    static final class ByTheClock extends Adder {
        @Override
        long add(int account, long amount) {
            return System.nanoTime();
        }
    }

    static final class Broken extends Adder {
        @Override
        long add(int account, long amount) {
            throw new UnsupportedOperationException("No sums today.");
        }
    }
}
