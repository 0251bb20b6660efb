package io.flusslite.bench.workload;

import io.flusslite.bench.contender.Contender;
import io.flusslite.bench.data.DataSet;
import io.flusslite.bench.race.Workload;
import io.flusslite.bench.race.Workload.Trial;
import java.util.Optional;

/** A workload with TLS and a login, against the same without. Fluss has no TLS. */
public record OverTls(Workload plain) implements Workload {
    @Override
    public String name() {
        return plain.name() + "-tls";
    }

    @Override
    public boolean isSecured() {
        return true;
    }

    @Override
    public Optional<Workload> baseline() {
        return Optional.of(plain);
    }

    @Override
    public double warmUpShare() {
        return plain.warmUpShare();
    }

    @Override
    public <R> Trial prepare(Contender<R> contender, DataSet data) {
        return plain.prepare(contender, data);
    }
}
