package com.example.totals;

import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.metrics.Counter;

/** Passes every change on, and counts those of large orders in a metric. New in release 2. */
final class CountLargeOrders extends RichMapFunction<OrderChange, OrderChange> {
    private static final long serialVersionUID = 1L;
    private static final long LARGE_CENTS = 50_000;

    private transient Counter large;

    @Override
    public void open(OpenContext context) {
        large = getRuntimeContext().getMetricGroup().counter("largeOrders");
    }

    @Override
    public OrderChange map(OrderChange change) {
        if (!change.retracted() && change.cents() >= LARGE_CENTS) {
            large.inc();
        }
        return change;
    }
}
