package com.example.totals;

import org.apache.flink.types.RowKind;

/** An order that begins or ceases to count. An update is one of each. */
public record OrderChange(RowKind kind, String customer, long cents) {
    boolean retracted() {
        return kind == RowKind.UPDATE_BEFORE || kind == RowKind.DELETE;
    }
}
