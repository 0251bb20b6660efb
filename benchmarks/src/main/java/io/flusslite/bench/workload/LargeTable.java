package io.flusslite.bench.workload;

import io.flusslite.bench.contender.Aim;
import io.flusslite.bench.contender.Contender;
import io.flusslite.bench.contender.Table;
import io.flusslite.bench.data.Checksum;
import io.flusslite.bench.data.DataSet;
import io.flusslite.bench.data.RandomRows;
import io.flusslite.bench.data.Row;
import io.flusslite.bench.race.Stopwatch;
import io.flusslite.bench.race.Unit;
import io.flusslite.bench.race.Workload;
import io.flusslite.common.column.ChangeKind;
import java.util.List;

/**
 * Upserts and then lookups in a table of 10 million keys. Each takes a tenth of the keys, spread
 * over the whole table, that the turns before it left alone.
 */
public final class LargeTable implements Workload {
    private static final int TENTHS = 10;

    @Override
    public String name() {
        return "lookup-10x-keys";
    }

    @Override
    public List<String> resultNames() {
        return List.of("upsert-10x-keys", name());
    }

    @Override
    public Unit unit() {
        return Unit.SECONDS;
    }

    @Override
    public Aim aim() {
        return Aim.LARGE_TABLE;
    }

    @Override
    public boolean runsOn(DataSet data) {
        return data.name().equals(RandomRows.NAME);
    }

    /** The load is the warm-up. */
    @Override
    public double warmUpShare() {
        return 0;
    }

    @Override
    public <R> Trial prepare(Contender<R> contender, DataSet data) {
        return new Turns<>(contender, data);
    }

    private static final class Turns<R> implements Trial {
        private final Contender<R> contender;
        private final DataSet data;
        private final Table<R> table;
        private final int[] versions = new int[TENTHS];
        private Checksum changelog = Checksum.EMPTY;
        private int turn;

        Turns(Contender<R> contender, DataSet data) {
            this.contender = contender;
            this.data = data;
            table = Load.inserts(contender, data.share(0)).createTable();
            for (int tenth = 0; tenth < TENTHS; tenth++) {
                List<Row> rows = rows(tenth);
                table.write(List.of(contender.input(data.layout(), rows)));
                changelog = changelog.plus(Checksum.of(ChangeKind.INSERT, rows));
            }
        }

        @Override
        public double run(Stopwatch stopwatch) {
            int changed = turn % TENTHS;
            List<Row> before = rows(changed);
            versions[changed] ^= 1;
            List<Row> after = rows(changed);
            changelog = changelog.plus(Load.updates(before, after));
            List<R> changes = contender.input(data.layout(), after);
            List<Row> wanted = rows((turn + TENTHS / 2) % TENTHS);
            List<R> keys = contender.input(data.layout(), wanted);
            Checksum expected = Checksum.of(ChangeKind.INSERT, wanted);
            turn++;

            stopwatch.time(() -> table.write(List.of(changes)));
            stopwatch.time(() -> expected.verify(table.lookUp(keys)));
            return stopwatch.seconds();
        }

        @Override
        public void close() {
            try (table) {
                table.verifyLog(data.layout(), changelog);
            }
        }

        private List<Row> rows(int tenth) {
            return data.version(versions[tenth]).stream()
                    .map(row -> row.inPass(Math.floorMod(row.numbers()[0] + tenth, TENTHS)))
                    .toList();
        }
    }
}
