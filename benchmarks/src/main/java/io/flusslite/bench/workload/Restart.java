package io.flusslite.bench.workload;

import io.flusslite.bench.contender.Aim;
import io.flusslite.bench.contender.Contender;
import io.flusslite.bench.contender.Table;
import io.flusslite.bench.data.Checksum;
import io.flusslite.bench.data.DataSet;
import io.flusslite.bench.data.Layout;
import io.flusslite.bench.data.Row;
import io.flusslite.bench.process.Child;
import io.flusslite.bench.process.Machine;
import io.flusslite.bench.process.Patience;
import io.flusslite.bench.race.Stopwatch;
import io.flusslite.bench.race.Unit;
import io.flusslite.bench.race.Workload;
import io.flusslite.common.column.ChangeKind;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Stops a server whose 64 stores hold 1 million rows only in memory, and starts it again. Both
 * systems then bring all rows back into memory, so one load serves every turn.
 */
public final class Restart implements Workload {
    /** The odds that these miss one of 64 buckets, and so its newest key, are 1 in 100,000. */
    private static final int NEWEST_ROWS = 1_000;

    @Override
    public String name() {
        return "restart";
    }

    @Override
    public List<String> resultNames() {
        return List.of("stop", name());
    }

    @Override
    public Unit unit() {
        return Unit.SECONDS;
    }

    @Override
    public Aim aim() {
        return Aim.RESTARTS;
    }

    /** Each turn begins a new process, which no earlier turn can warm. */
    @Override
    public double warmUpShare() {
        return 0;
    }

    @Override
    public <R> Trial prepare(Contender<R> contender, DataSet data) {
        Path storage = contender.servers().storage();
        Set<Path> others = Machine.filesUnder(storage);
        Load<R> load = Load.inserts(contender, data);
        Table<R> table = load.createTable();
        load.writeTo(table);
        requireNoFlush(storage, others);
        List<Row> written = data.version(0);
        List<Row> newest =
                List.copyOf(
                        written.subList(Math.max(0, written.size() - NEWEST_ROWS), written.size()));
        // Asking for one key first spares the starting server a flood of calls that must fail.
        BooleanSupplier oneAnswers = answers(contender, table, data.layout(), newest.subList(0, 1));
        BooleanSupplier allAnswer = answers(contender, table, data.layout(), newest);
        Child server = contender.dataServer();
        Checksum log = load.log();
        return new Trial() {
            @Override
            public double run(Stopwatch stopwatch) {
                stopwatch.time(server::terminate);
                Machine.sync();
                stopwatch.start();
                server.relaunch();
                Patience.until("a key's row", oneAnswers);
                Patience.until("the newest keys' rows", allAnswer);
                stopwatch.stop();
                return stopwatch.seconds();
            }

            @Override
            public void close() {
                try (table) {
                    table.verifyLog(data.layout(), log);
                }
            }
        };
    }

    private static <R> BooleanSupplier answers(
            Contender<R> contender, Table<R> table, Layout layout, List<Row> rows) {
        List<R> keys = contender.input(layout, rows);
        Checksum expected = Checksum.of(ChangeKind.INSERT, rows);
        return () -> Patience.holdsYet(() -> table.lookUp(keys).equals(expected));
    }

    /** Either system's RocksDB flushes rows to .sst files. */
    private static void requireNoFlush(Path storage, Set<Path> others) {
        for (Path file : Machine.filesUnder(storage)) {
            if (file.toString().endsWith(".sst") && !others.contains(file)) {
                throw new IllegalStateException("Not all rows are only in memory: " + file);
            }
        }
    }
}
