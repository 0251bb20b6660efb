package com.example.totals;

import io.flusslite.flink.sink.FlussLiteSerializationSchema;
import io.flusslite.flink.sink.FlussLiteSink;
import io.flusslite.flink.source.FlussLiteDeserializationSchema;
import io.flusslite.flink.source.FlussLiteSource;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Keeps the table {@code totals} up to date as orders are placed, changed and cancelled.
 *
 * <p>Every operator has a uid, by which a later release finds its state in a savepoint.
 */
public final class CustomerTotals {
    private CustomerTotals() {}

    /** Takes the server's {@code HOST:PORT}. */
    public static void main(String[] arguments) throws Exception {
        if (arguments.length != 1) {
            throw new IllegalArgumentException("Give the server's HOST:PORT as the one argument.");
        }
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
        env.enableCheckpointing(10_000);
        build(env, arguments[0]);
        env.execute("customer totals");
    }

    /** Apart from {@link #main}, so that a test can build the job on its own environment. */
    static void build(StreamExecutionEnvironment env, String servers) {
        writeTotals(orders(env, servers).map(new CountLargeOrders()).uid("large-orders"), servers);
    }

    static DataStream<OrderChange> orders(StreamExecutionEnvironment env, String servers) {
        FlussLiteSource<OrderChange> source =
                FlussLiteSource.<OrderChange>builder()
                        .setBootstrapServers(servers)
                        .setTable("orders")
                        .setDeserializationSchema(
                                FlussLiteDeserializationSchema.of(OrderChange.class))
                        .build();
        return env.fromSource(source, WatermarkStrategy.noWatermarks(), "orders").uid("orders");
    }

    static void writeTotals(DataStream<OrderChange> orders, String servers) {
        FlussLiteSink<Total> sink =
                FlussLiteSink.<Total>builder()
                        .setBootstrapServers(servers)
                        .setTable("totals")
                        .setSerializationSchema(
                                FlussLiteSerializationSchema.of(Total.class, Total::kind))
                        .build();
        orders.keyBy(OrderChange::customer)
                .map(new SumOrders())
                .uid("sum-orders")
                .sinkTo(sink)
                .uid("totals");
    }
}
