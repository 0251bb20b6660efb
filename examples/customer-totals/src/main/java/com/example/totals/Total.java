package com.example.totals;

import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.types.RowKind;

/** What a customer has on order: a row of the table {@code totals}, and the job's state. */
public record Total(String customer, long orders, long cents) {
    Total with(OrderChange change) {
        int sign = change.retracted() ? -1 : 1;
        return new Total(customer, orders + sign, cents + sign * change.cents());
    }

    /** A customer without orders has no row. */
    RowData toRow() {
        RowKind kind = orders == 0 ? RowKind.DELETE : RowKind.UPDATE_AFTER;
        return GenericRowData.ofKind(kind, StringData.fromString(customer), orders, cents);
    }
}
