package io.flusslite.bench.workload;

import io.flusslite.bench.contender.Contender;
import io.flusslite.bench.contender.Table;
import io.flusslite.bench.data.Checksum;
import io.flusslite.bench.data.DataSet;
import io.flusslite.bench.data.Layout;
import io.flusslite.bench.data.Row;
import io.flusslite.bench.process.Patience;
import io.flusslite.bench.race.Stopwatch;
import io.flusslite.common.column.ChangeKind;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * What to write to an empty table, and what its log must then hold.
 *
 * @param passes lists of rows, written one after the other
 */
record Load<R>(
        Contender<R> contender,
        Layout layout,
        Table.Kind kind,
        List<List<R>> passes,
        Checksum log) {
    static final int APPEND_PASSES = 5;
    private static final AtomicInteger TABLES = new AtomicInteger();

    /** Five times the data set, for a log table. Repeats lie too far apart to help a codec. */
    static <R> Load<R> appends(Contender<R> contender, DataSet data) {
        return appends(contender, data, APPEND_PASSES);
    }

    static <R> Load<R> appends(Contender<R> contender, DataSet data, int times) {
        return new Load<>(
                contender,
                data.layout(),
                Table.Kind.LOG,
                Collections.nCopies(times, contender.input(data.layout(), data.rows())),
                Checksum.of(ChangeKind.INSERT, data.rows()).times(times));
    }

    /** Each key once, in random order, for a primary-key table. */
    static <R> Load<R> inserts(Contender<R> contender, DataSet data) {
        List<Row> rows = data.version(0);
        return new Load<>(
                contender,
                data.layout(),
                Table.Kind.PRIMARY_KEY,
                List.of(contender.input(data.layout(), rows)),
                Checksum.of(ChangeKind.INSERT, rows));
    }

    /** Each key three times, in random order: inserted, changed, and changed back. */
    static <R> Load<R> upserts(Contender<R> contender, DataSet data) {
        List<Row> first = data.version(0);
        List<Row> second = data.version(1);
        List<R> firstInput = contender.input(data.layout(), first);
        return new Load<>(
                contender,
                data.layout(),
                Table.Kind.PRIMARY_KEY,
                List.of(firstInput, contender.input(data.layout(), second), firstInput),
                Checksum.of(ChangeKind.INSERT, first)
                        .plus(updates(first, second))
                        .plus(updates(second, first)));
    }

    long writes() {
        return passes.stream().mapToLong(List::size).sum();
    }

    Table<R> createTable() {
        return contender.createTable("t" + TABLES.incrementAndGet(), layout, kind);
    }

    void writeTo(Table<R> table) {
        Patience.join(Patience.begin(() -> table.write(passes)));
    }

    /** Times the writes into a new table, verifies its log and drops it. Gives rows per second. */
    double timeWrites(Stopwatch stopwatch) {
        try (Table<R> table = createTable()) {
            stopwatch.time(() -> writeTo(table));
            table.verifyLog(layout, log);
            return stopwatch.perSecond(writes());
        }
    }

    /** A table to read from. It does not keep the input, which is most of the heap. */
    Loaded fill() {
        Table<R> table = createTable();
        writeTo(table);
        return new Loaded(table, layout, log);
    }

    static Checksum updates(List<Row> before, List<Row> after) {
        return Checksum.of(ChangeKind.UPDATE_BEFORE, before)
                .plus(Checksum.of(ChangeKind.UPDATE_AFTER, after));
    }
}
