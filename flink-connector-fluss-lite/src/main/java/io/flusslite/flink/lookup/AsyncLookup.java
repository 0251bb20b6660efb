package io.flusslite.flink.lookup;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.AsyncLookupFunction;
import org.apache.flink.table.functions.FunctionContext;
import org.jspecify.annotations.Nullable;

/** Flink's view of {@link Pipeline}. */
public final class AsyncLookup extends AsyncLookupFunction {
    private static final long serialVersionUID = 1L;

    private final LookupPlan plan;
    private transient @Nullable Pipeline pipeline;

    AsyncLookup(LookupPlan plan) {
        this.plan = plan;
    }

    @Override
    public void open(FunctionContext context) {
        pipeline = new Pipeline(plan);
    }

    @Override
    public CompletableFuture<Collection<RowData>> asyncLookup(RowData given) {
        return requireNonNull(pipeline).lookup(given);
    }

    @Override
    public void close() {
        if (pipeline != null) {
            pipeline.close();
        }
    }
}
