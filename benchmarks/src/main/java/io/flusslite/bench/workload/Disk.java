package io.flusslite.bench.workload;

import io.flusslite.bench.contender.Aim;
import io.flusslite.bench.contender.Contender;
import io.flusslite.bench.contender.Table;
import io.flusslite.bench.data.DataSet;
import io.flusslite.bench.process.Machine;
import io.flusslite.bench.race.Unit;
import io.flusslite.bench.race.Workload;
import java.nio.file.Path;
import java.util.Set;

/**
 * The disk space that {@link Append}'s rows take. It writes them itself, because Fluss is smallest
 * with other settings than it is fastest with, and once in place of five times, because a repeat
 * takes the same bytes.
 */
public final class Disk implements Workload {
    @Override
    public String name() {
        return "disk";
    }

    @Override
    public Unit unit() {
        return Unit.BYTES_PER_ROW;
    }

    @Override
    public Aim aim() {
        return Aim.SIZE;
    }

    @Override
    public double warmUpShare() {
        return 0.2;
    }

    @Override
    public <R> Trial prepare(Contender<R> contender, DataSet data) {
        Load<R> load = Load.appends(contender, data, 1);
        Path storage = contender.servers().storage();
        return stopwatch -> {
            Set<Path> others = Machine.filesUnder(storage);
            try (Table<R> table = load.createTable()) {
                stopwatch.time(() -> load.writeTo(table));
                table.verifyLog(load.layout(), load.log());
                Machine.sync();
                Set<Path> files = Machine.filesUnder(storage);
                files.removeAll(others);
                if (files.stream().anyMatch(file -> file.startsWith(storage.resolve("remote")))) {
                    throw new IllegalStateException(
                            "A segment was tiered, so its rows would be counted twice.");
                }
                return (double) Machine.allocatedBytes(files) / load.writes();
            }
        };
    }
}
