package io.flusslite.flink.lookup;

import io.flusslite.common.error.FlussLiteException;
import java.time.LocalTime;
import java.time.OffsetTime;
import java.time.temporal.TemporalAccessor;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.connector.source.LookupTableSource.LookupRuntimeProvider;
import org.apache.flink.table.connector.source.lookup.AsyncLookupFunctionProvider;
import org.apache.flink.table.connector.source.lookup.LookupFunctionProvider;
import org.apache.flink.table.connector.source.lookup.PartialCachingAsyncLookupProvider;
import org.apache.flink.table.connector.source.lookup.PartialCachingLookupProvider;
import org.apache.flink.table.connector.source.lookup.cache.DefaultLookupCache;
import org.apache.flink.table.connector.source.lookup.cache.LookupCache;
import org.apache.flink.table.connector.source.lookup.cache.trigger.CacheReloadTrigger;
import org.apache.flink.table.connector.source.lookup.cache.trigger.PeriodicCacheReloadTrigger;
import org.apache.flink.table.connector.source.lookup.cache.trigger.TimedCacheReloadTrigger;
import org.apache.flink.table.functions.AsyncLookupFunction;
import org.apache.flink.table.functions.LookupFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Chooses the functions and the cache of a lookup join. Where asynchronous lookups are allowed it
 * offers both kinds, and the planner picks by the LOOKUP hint and the query's needs.
 */
public final class LookupProviders {
    private static final Logger LOG = LoggerFactory.getLogger(LookupProviders.class);

    private LookupProviders() {}

    public static LookupRuntimeProvider of(LookupPlan plan) {
        Map<String, String> options = plan.options();
        if (!options.containsKey(LookupOptions.CACHE.key())
                && options.keySet().stream()
                        .anyMatch(key -> key.matches("lookup\\.\\w+-cache\\..*"))) {
            LOG.warn(
                    "The cache options of {} have no effect until '{}' is set.",
                    plan.table().path(),
                    LookupOptions.CACHE.key());
        }
        boolean async = LookupOptions.ASYNC.get(options);
        return switch (LookupOptions.CACHE.get(options)) {
            case NONE -> async ? new Either(plan) : LookupFunctionProvider.of(new SyncLookup(plan));
            case PARTIAL ->
                    async
                            ? new CachedEither(plan, partialCache(options))
                            : PartialCachingLookupProvider.of(
                                    new SyncLookup(plan), partialCache(options));
            // This provider takes any cache. The function is never called, and opens no connection.
            case FULL ->
                    PartialCachingLookupProvider.of(
                            new SyncLookup(plan), new FullCache(plan, trigger(options)));
        };
    }

    private static LookupCache partialCache(Map<String, String> options) {
        if (Stream.of(
                        LookupOptions.MAX_ROWS,
                        LookupOptions.EXPIRE_AFTER_WRITE,
                        LookupOptions.EXPIRE_AFTER_ACCESS)
                .noneMatch(limit -> options.containsKey(limit.key()))) {
            throw FlussLiteException.invalid(
                    "A partial cache needs a limit. Set '%s', '%s' or '%s'.",
                    LookupOptions.MAX_ROWS.key(),
                    LookupOptions.EXPIRE_AFTER_WRITE.key(),
                    LookupOptions.EXPIRE_AFTER_ACCESS.key());
        }
        DefaultLookupCache.Builder cache =
                DefaultLookupCache.newBuilder()
                        .cacheMissingKey(LookupOptions.CACHE_MISSING_KEY.get(options));
        LookupOptions.MAX_ROWS.find(options).ifPresent(cache::maximumSize);
        LookupOptions.EXPIRE_AFTER_WRITE.find(options).ifPresent(cache::expireAfterWrite);
        LookupOptions.EXPIRE_AFTER_ACCESS.find(options).ifPresent(cache::expireAfterAccess);
        return cache.build();
    }

    private static CacheReloadTrigger trigger(Map<String, String> options) {
        if (LookupOptions.RELOAD.get(options) == LookupOptions.Reload.PERIODIC) {
            return new PeriodicCacheReloadTrigger(
                    LookupOptions.RELOAD_INTERVAL.get(options),
                    LookupOptions.RELOAD_MODE.get(options));
        }
        TemporalAccessor time = LookupOptions.RELOAD_TIME.get(options);
        int days = LookupOptions.RELOAD_DAYS.get(options);
        return time instanceof OffsetTime zoned
                ? new TimedCacheReloadTrigger(zoned, days)
                : new TimedCacheReloadTrigger(LocalTime.from(time), days);
    }

    private static class Either implements LookupFunctionProvider, AsyncLookupFunctionProvider {
        private final LookupPlan plan;

        Either(LookupPlan plan) {
            this.plan = plan;
        }

        @Override
        public LookupFunction createLookupFunction() {
            return new SyncLookup(plan);
        }

        @Override
        public AsyncLookupFunction createAsyncLookupFunction() {
            return new AsyncLookup(plan);
        }
    }

    private static final class CachedEither extends Either
            implements PartialCachingLookupProvider, PartialCachingAsyncLookupProvider {
        private final LookupCache cache;

        CachedEither(LookupPlan plan, LookupCache cache) {
            super(plan);
            this.cache = cache;
        }

        @Override
        public LookupCache getCache() {
            return cache;
        }
    }
}
