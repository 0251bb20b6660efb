package com.example.totals;

import java.io.IOException;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;

/** Keeps each customer's total in keyed state, and emits it whenever it changes. */
final class SumOrders extends RichMapFunction<OrderChange, Total> {
    private static final long serialVersionUID = 1L;

    private transient ValueState<Total> state;

    @Override
    public void open(OpenContext context) {
        state = getRuntimeContext().getState(new ValueStateDescriptor<>("total", Total.class));
    }

    @Override
    public Total map(OrderChange change) throws IOException {
        Total before = state.value();
        Total after = (before == null ? new Total(change.customer(), 0, 0) : before).with(change);
        state.update(after.orders() == 0 ? null : after);
        return after;
    }
}
