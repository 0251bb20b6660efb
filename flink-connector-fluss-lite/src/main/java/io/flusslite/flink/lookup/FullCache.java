package io.flusslite.flink.lookup;

import static java.util.Objects.requireNonNull;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.TableInfo;
import io.flusslite.flink.job.JobFailures;
import io.flusslite.flink.job.TaskClients;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.ThreadSafeSimpleCounter;
import org.apache.flink.metrics.groups.CacheMetricGroup;
import org.apache.flink.table.connector.source.lookup.cache.LookupCache;
import org.apache.flink.table.connector.source.lookup.cache.trigger.CacheReloadTrigger;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * The whole table in memory, loaded on the schedule of one of Flink's triggers. A TaskManager's
 * subtasks share it, and go on with the old rows while the new ones load.
 *
 * <p>Flink's own full cache compares a constant with the rows' values as Java objects, so that
 * {@code id = 1} finds nothing in a BIGINT column. This one fits the values first.
 */
@SuppressWarnings("serial") // The trigger is Serializable, and the rest is made when it opens.
final class FullCache implements LookupCache {
    private static final long serialVersionUID = 1L;

    private record Contents(
            JoinValues values,
            FieldValues key,
            Map<List<@Nullable Object>, List<RowData>> rows,
            long rowCount,
            long loadMillis) {}

    private final LookupPlan plan;
    private final CacheReloadTrigger trigger;
    private transient volatile @Nullable Contents contents;

    /** Of the last load. Rows that are older than the schedule allows are not served. */
    private transient volatile @Nullable RuntimeException failure;

    private transient @Nullable Reloads reloads;

    FullCache(LookupPlan plan, CacheReloadTrigger trigger) {
        this.plan = plan;
        this.trigger = trigger;
    }

    /** Each subtask calls this, and returns when there are rows to serve. */
    @Override
    public synchronized void open(CacheMetricGroup metrics) {
        if (contents == null || failure != null) {
            contents = load();
            failure = null;
        }
        if (reloads == null) {
            reloads = new Reloads();
            try {
                trigger.open(reloads);
            } catch (Exception e) {
                throw FlussLiteException.from(e)
                        .during("Cannot schedule the loads of a full cache");
            }
        }
        metrics.hitCounter(reloads.hits);
        metrics.loadCounter(reloads.loads);
        metrics.numLoadFailuresCounter(reloads.failedLoads);
        metrics.numCachedRecordsGauge(this::size);
        metrics.latestLoadTimeGauge(() -> requireNonNull(contents).loadMillis());
    }

    /** Never null, so that Flink asks nobody else. */
    @Override
    public Collection<RowData> getIfPresent(RowData given) {
        RuntimeException lastFailure = failure;
        if (lastFailure != null) {
            throw lastFailure;
        }
        Contents now = requireNonNull(contents);
        requireNonNull(reloads).hits.inc();
        return now.values()
                .fit(given)
                .map(wanted -> now.rows().get(now.key().of(wanted)))
                .orElse(List.of());
    }

    @Override
    public Collection<RowData> put(RowData key, Collection<RowData> rows) {
        throw new UnsupportedOperationException("A full cache has no misses to fill.");
    }

    @Override
    public void invalidate(RowData key) {
        throw new UnsupportedOperationException("A full cache changes only as a whole.");
    }

    @Override
    public long size() {
        Contents now = contents;
        return now == null ? 0 : now.rowCount();
    }

    /** The trigger interrupts its thread, and a load that is under way then closes its client. */
    @Override
    public void close() throws Exception {
        trigger.close();
    }

    private Contents load() {
        try {
            return Retries.of(plan.options()).run(this::loadOnce);
        } catch (FlussLiteException e) {
            throw JobFailures.of(e.during("Cannot load the full cache of " + plan.table().path()));
        }
    }

    private Contents loadOnce() {
        long start = System.nanoTime();
        TableInfo table = plan.table();
        List<Column> fields = table.schema().select(plan.fields());
        List<Column> joined = table.schema().select(plan.joinColumns());
        RowCopier copier = new RowCopier(fields);
        FieldValues keyOfRow = new FieldValues(fields, joined);
        Map<List<@Nullable Object>, List<RowData>> rows = new HashMap<>();
        try (FlussLiteClient client = TaskClients.connect(plan.options())) {
            CurrentRows.read(
                    client,
                    table,
                    fields,
                    batch -> {
                        for (int i = 0; i < batch.size(); i++) {
                            RowData row = copier.copy(batch, i);
                            rows.computeIfAbsent(keyOfRow.of(row), first -> new ArrayList<>(1))
                                    .add(row);
                        }
                    });
        }
        return new Contents(
                new JoinValues(joined),
                new FieldValues(joined, joined),
                rows,
                rows.values().stream().mapToLong(List::size).sum(),
                Duration.ofNanos(System.nanoTime() - start).toMillis());
    }

    /** What the trigger calls. A load runs on the trigger's thread, so no two overlap. */
    private final class Reloads implements CacheReloadTrigger.Context {
        final Counter hits = new ThreadSafeSimpleCounter();
        final Counter loads = new ThreadSafeSimpleCounter();
        final Counter failedLoads = new ThreadSafeSimpleCounter();

        @Override
        public long currentProcessingTime() {
            return System.currentTimeMillis();
        }

        @Override
        public long currentWatermark() {
            throw new UnsupportedOperationException("A full cache is loaded by the clock.");
        }

        @Override
        public CompletableFuture<Void> triggerReload() {
            try {
                if (loads.getCount()
                        > 0) { // A trigger fires as it opens, just after the first load.
                    contents = load();
                    failure = null;
                }
                loads.inc();
            } catch (RuntimeException | Error e) { // The trigger would stop, and tell nobody.
                failedLoads.inc();
                failure = e instanceof RuntimeException known ? known : FlussLiteException.from(e);
            }
            return CompletableFuture.completedFuture(null);
        }
    }
}
