package io.flusslite.bench.data;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Rows with distinct keys, the same in every run. */
public record DataSet(String name, Layout layout, List<Row> rows) {
    /** The rows at full scale. A workload that needs more writes them several times over. */
    public static final int FULL_ROWS = 1_000_000;

    /** The first rows: the given share of them, and at least two. */
    public DataSet share(double share) {
        return new DataSet(name, layout, rows.subList(0, Math.max(2, (int) (rows.size() * share))));
    }

    /** The same values under keys that no other pass has. */
    public DataSet withOtherKeys(int pass) {
        return new DataSet(name, layout, rows.stream().map(row -> row.inPass(pass)).toList());
    }

    /** The rows so many times over, for a log. */
    public DataSet repeated(int times) {
        return new DataSet(
                name,
                layout,
                Collections.nCopies(times, rows).stream().flatMap(List::stream).toList());
    }

    /** Only the numbers at these positions, with no key. */
    public DataSet project(int... positions) {
        Layout narrow =
                new Layout(
                        IntStream.of(positions).mapToObj(layout.numbers()::get).toList(),
                        List.of(),
                        0);
        byte[][] noTexts = {};
        return new DataSet(
                name,
                narrow,
                rows.stream()
                        .map(
                                row ->
                                        IntStream.of(positions)
                                                .mapToLong(i -> row.numbers()[i])
                                                .toArray())
                        .map(numbers -> new Row(numbers, noTexts))
                        .toList());
    }

    /**
     * A row for each key, with the keys in random order. Each version gives a key other values, and
     * has it at another place in the list.
     */
    public List<Row> version(int version) {
        List<Row> keys = new ArrayList<>(rows);
        Collections.shuffle(keys, new Random(1));
        Collections.rotate(keys, version * (rows.size() / 2));
        return IntStream.range(0, rows.size())
                .mapToObj(i -> rows.get(i).withKeyOf(keys.get(i), layout.keyColumns()))
                .toList();
    }
}
