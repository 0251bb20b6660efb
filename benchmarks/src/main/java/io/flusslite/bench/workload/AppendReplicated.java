package io.flusslite.bench.workload;

import io.flusslite.bench.contender.Aim;

/** {@link Append} on three nodes, each of which has every row before it is acknowledged. */
public final class AppendReplicated extends Append {
    @Override
    public String name() {
        return "append-replicated";
    }

    @Override
    public Aim aim() {
        return Aim.REPLICATED;
    }
}
