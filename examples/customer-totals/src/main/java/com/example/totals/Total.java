package com.example.totals;

import org.apache.flink.types.RowKind;

/** What a customer has on order: a row of the table {@code totals}, and the job's state. */
public record Total(String customer, long orders, long cents) {
    Total with(OrderChange change) {
        int sign = change.retracted() ? -1 : 1;
        return new Total(customer, orders + sign, cents + sign * change.cents());
    }

    /** A customer without orders has no row. */
    RowKind kind() {
        return orders == 0 ? RowKind.DELETE : RowKind.UPDATE_AFTER;
    }
}
