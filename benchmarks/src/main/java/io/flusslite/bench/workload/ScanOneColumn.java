package io.flusslite.bench.workload;

import io.flusslite.bench.contender.Contender;
import io.flusslite.bench.contender.Table;
import io.flusslite.bench.data.Checksum;
import io.flusslite.bench.data.DataSet;
import io.flusslite.bench.race.Workload;
import io.flusslite.bench.race.Workload.Trial;
import io.flusslite.common.column.ChangeKind;

/** One column of a log table's 5 million rows, through the Java client, on one thread. */
public final class ScanOneColumn implements Workload {
    /** The price in both data sets. Unlike a key it has no order, which would make it tiny. */
    private static final int COLUMN = 5;

    @Override
    public String name() {
        return "scan-one-column";
    }

    @Override
    public <R> Trial prepare(Contender<R> contender, DataSet data) {
        Table<?> table = Load.appends(contender, data).fill().table();
        DataSet read = data.project(COLUMN);
        Checksum expected = Checksum.of(ChangeKind.INSERT, read.rows()).times(Load.APPEND_PASSES);
        return new Loaded(table, read.layout(), expected).clientTrial();
    }
}
