package io.flusslite.testkit.junit;

import io.flusslite.client.TableRow;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.Schema;
import io.flusslite.testkit.rows.Difference;
import io.flusslite.testkit.rows.RowSet;
import io.flusslite.testkit.rows.Values;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Compares what a table holds with what a test expects. It does no I/O. */
final class Contents {
    static final int SHOWN_KEYS = 10;

    private final Schema schema;
    private final GivenRows given;

    /** The nth change of a key, counted from 1. */
    private record Place(Object key, int number) implements Comparable<Place> {
        @Override
        public int compareTo(Place other) {
            int byKey = Values.ORDER.compare(key, other.key);
            return byKey != 0 ? byKey : Integer.compare(number, other.number);
        }

        @Override
        public String toString() {
            return key + ", change " + number;
        }
    }

    private record Entry(RowKind kind, List<@Nullable Object> values) {
        @Override
        public String toString() {
            return kind.shortString() + values;
        }
    }

    Contents(Schema schema) {
        this.schema = schema;
        given = new GivenRows(schema);
    }

    static Row asRow(TableRow row) {
        return Row.ofKind(RowKind.valueOf(row.kind().name()), row.values().toArray());
    }

    /** The rows that some changes leave: by key if there is one, and otherwise as they came. */
    List<Row> fold(List<Row> changes) {
        if (!schema.hasPrimaryKey()) {
            return changes;
        }
        Map<Object, Row> rows = new HashMap<>();
        for (Row change : changes) {
            if (change.getKind() == RowKind.DELETE) {
                rows.remove(key(values(change)));
            } else if (change.getKind() != RowKind.UPDATE_BEFORE) {
                Row row = Row.copy(change);
                row.setKind(RowKind.INSERT);
                rows.put(key(values(change)), row);
            }
        }
        return rows.entrySet().stream()
                .sorted(Map.Entry.comparingByKey(Values.ORDER))
                .map(Map.Entry::getValue)
                .toList();
    }

    RowSet expectedRows(Collection<?> rows) {
        List<List<@Nullable Object>> all = rows.stream().map(this::values).toList();
        if (!schema.hasPrimaryKey()) {
            return RowSet.Counted.of(all);
        }
        Map<Object, Object> byKey = new HashMap<>();
        for (List<@Nullable Object> row : all) {
            if (byKey.put(key(row), row) != null) {
                throw FlussLiteException.invalid(
                        "Two expected rows have the key %s, and a table holds one. Give the last.",
                        key(row));
            }
        }
        return new RowSet.Keyed(byKey);
    }

    /**
     * Only the changes of one key have an order. Those of a log table, which has no key, have none.
     */
    Difference changelogDifference(Collection<?> expected, List<Row> actual) {
        if (schema.hasPrimaryKey()) {
            return Difference.byKey(byPlace(expected), byPlace(actual));
        }
        return RowSet.Counted.of(actual.stream().map(this::entry).toList())
                .differenceFrom(RowSet.Counted.of(expected.stream().map(this::entry).toList()));
    }

    private Map<Object, Entry> byPlace(Collection<?> changes) {
        Map<Object, Integer> counts = new HashMap<>();
        Map<Object, Entry> entries = new HashMap<>();
        for (Object change : changes) {
            Entry entry = entry(change);
            Object key = key(entry.values());
            entries.put(new Place(key, counts.merge(key, 1, Integer::sum)), entry);
        }
        return entries;
    }

    private Entry entry(Object change) {
        if (change instanceof Change ofRecord) {
            return new Entry(ofRecord.kind(), values(ofRecord.row()));
        }
        return new Entry(
                change instanceof Row row ? row.getKind() : RowKind.INSERT, values(change));
    }

    private List<@Nullable Object> values(Object row) {
        return Values.comparableList(given.values(row));
    }

    private Object key(List<@Nullable Object> row) {
        return schema.primaryKey().stream().map(column -> row.get(schema.indexOf(column))).toList();
    }
}
