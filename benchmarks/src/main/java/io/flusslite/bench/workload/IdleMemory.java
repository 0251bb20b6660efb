package io.flusslite.bench.workload;

import io.flusslite.bench.contender.Aim;
import io.flusslite.bench.contender.Contender;
import io.flusslite.bench.data.DataSet;
import io.flusslite.bench.process.Patience;
import io.flusslite.bench.race.Unit;
import io.flusslite.bench.race.Workload;
import io.flusslite.bench.race.Workload.Trial;
import java.time.Duration;

/** The resident memory of all server processes, some seconds after a start and a first write. */
public final class IdleMemory implements Workload {
    private static final Duration IDLE = Duration.ofSeconds(5);

    @Override
    public String name() {
        return "idle-memory";
    }

    @Override
    public Unit unit() {
        return Unit.MEBIBYTES;
    }

    @Override
    public Aim aim() {
        return Aim.IDLE;
    }

    @Override
    public double warmUpShare() {
        return 0;
    }

    @Override
    public <R> Trial prepare(Contender<R> contender, DataSet data) {
        return Start.anew(
                contender,
                data,
                stopwatch -> {
                    Patience.letPass(IDLE);
                    return contender.servers().footprint().residentMebibytes();
                });
    }
}
