package io.flusslite.bench.workload;

import io.flusslite.bench.contender.Aim;
import io.flusslite.bench.contender.Contender;
import io.flusslite.bench.contender.Table;
import io.flusslite.bench.data.DataSet;
import io.flusslite.bench.race.Stopwatch;
import io.flusslite.bench.race.Unit;
import io.flusslite.bench.race.Workload;
import io.flusslite.bench.race.Workload.Trial;
import java.util.function.ToDoubleFunction;

/** From no process and no file to the first acknowledged write, the table's creation included. */
public final class Start implements Workload {
    @Override
    public String name() {
        return "start";
    }

    @Override
    public Unit unit() {
        return Unit.SECONDS;
    }

    @Override
    public Aim aim() {
        return Aim.IDLE;
    }

    /** Each turn begins new processes, so the warm-up is only for the clients. */
    @Override
    public <R> Trial prepare(Contender<R> contender, DataSet data) {
        return anew(contender, data, Stopwatch::seconds);
    }

    /**
     * Each turn replaces the servers and times them up to their first write, and then takes its
     * figure.
     */
    static <R> Trial anew(
            Contender<R> contender, DataSet data, ToDoubleFunction<Stopwatch> figure) {
        Load<R> load = Load.appends(contender, data.share(0), 1);
        return new Trial() {
            @Override
            public double run(Stopwatch stopwatch) {
                contender.servers().stop();
                stopwatch.start();
                contender.serve(Aim.IDLE);
                try (Table<R> table = load.createTable()) {
                    load.writeTo(table);
                    stopwatch.stop();
                    table.verifyLog(data.layout(), load.log());
                    return figure.applyAsDouble(stopwatch);
                }
            }

            @Override
            public void close() {
                contender.servers().stop();
            }
        };
    }
}
