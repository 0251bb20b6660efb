package io.flusslite.flink.lookup;

import static java.util.Objects.requireNonNull;

import io.flusslite.client.transport.Futures;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.flink.job.JobFailures;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.LookupFunction;
import org.jspecify.annotations.Nullable;

/** Looks up one key at a time, on the task's thread. */
public final class SyncLookup extends LookupFunction {
    private static final long serialVersionUID = 1L;

    private final LookupPlan plan;
    private transient @Nullable RowFinder finder;
    private transient @Nullable Retries retries;

    SyncLookup(LookupPlan plan) {
        this.plan = plan;
    }

    @Override
    public void open(FunctionContext context) {
        finder = new RowFinder(plan);
        retries = Retries.of(plan.options());
    }

    @Override
    public Collection<RowData> lookup(RowData given) {
        RowFinder open = requireNonNull(finder);
        Optional<RowData> wanted = open.fit(given);
        if (wanted.isEmpty()) {
            return List.of();
        }
        try {
            return open.take(
                    wanted.get(),
                    requireNonNull(retries).run(() -> Futures.await(open.ask(wanted.get()))));
        } catch (FlussLiteException e) {
            throw JobFailures.ofRow(e);
        }
    }

    @Override
    public void close() {
        if (finder != null) {
            finder.close();
        }
    }
}
