package io.flusslite.bench.workload;

import io.flusslite.bench.contender.Contender;
import io.flusslite.bench.contender.Table;
import io.flusslite.bench.data.Checksum;
import io.flusslite.bench.data.DataSet;
import io.flusslite.bench.data.Row;
import io.flusslite.bench.race.Stopwatch;
import io.flusslite.bench.race.Workload;
import io.flusslite.common.column.ChangeKind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.ToDoubleFunction;

/**
 * A primary-key table that has been written, rows whose keys to look up, and what that must give.
 */
record Keyed<R>(Table<R> table, List<R> wanted, Checksum expected) {
    /** Loads every row, and picks a share of them in an order that is not the load's. */
    static <R> Keyed<R> load(Contender<R> contender, DataSet data, double share) {
        Load<R> load = Load.inserts(contender, data);
        Table<R> table = load.createTable();
        load.writeTo(table);
        List<Row> rows = new ArrayList<>(data.version(0));
        Collections.shuffle(rows, new Random(2));
        List<Row> picked =
                rows.stream()
                        .limit(Math.max(1, (int) (rows.size() * share)))
                        .map(row -> row.inPass(0)) // Copies, which lie in memory in the order of
                        // their use.
                        .toList();
        return new Keyed<>(
                table,
                contender.input(data.layout(), picked),
                Checksum.of(ChangeKind.INSERT, picked));
    }

    /** A trial that in the end drops the table. */
    Workload.Trial trial(ToDoubleFunction<Stopwatch> turn) {
        return new Workload.Trial() {
            @Override
            public double run(Stopwatch stopwatch) {
                return turn.applyAsDouble(stopwatch);
            }

            @Override
            public void close() {
                table.close();
            }
        };
    }
}
