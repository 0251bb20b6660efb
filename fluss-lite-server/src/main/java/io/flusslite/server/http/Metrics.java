package io.flusslite.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.UsageMessages.MeasureTables;
import io.flusslite.common.protocol.UsageMessages.Usage;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.server.bucket.Bucket;
import io.flusslite.server.coordinator.Coordinator;
import io.flusslite.server.coordinator.LeaseReport;
import io.flusslite.server.disk.Async;
import io.flusslite.server.disk.DiskSpace;
import io.flusslite.server.peer.PeerApi;
import io.flusslite.server.replication.Nodes;
import io.flusslite.server.rpc.CallStats;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.prometheus.metrics.model.registry.Collector;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * One scrape, in Prometheus's format. The node counts in plain adders, and each scrape fills a new
 * registry from them. So neither the start nor a request touches Micrometer, and a table that is
 * dropped or renamed leaves no series behind.
 */
final class Metrics {
    /** Less than Prometheus waits by default. */
    private static final Duration LEASES_TIMEOUT = Duration.ofSeconds(8);

    private static final Map<Integer, String> CALL_NAMES = callNames();

    private record LeaseFigures(int unreadable, List<LeaseReport.TableUsage> tables) {
        static final LeaseFigures NONE = new LeaseFigures(0, List.of());
    }

    private final PrometheusMeterRegistry registry =
            new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

    private Metrics() {}

    static CompletableFuture<Answer> scrape(Backend node, boolean ready) {
        Map<Long, TablePath> paths =
                node.uplink().mirror().state().tables().stream()
                        .collect(Collectors.toMap(TableInfo::id, TableInfo::path));
        return node.calls()
                .call(Api.MEASURE_TABLES, new MeasureTables(List.copyOf(paths.keySet())))
                .thenCombineAsync(
                        leases(node.coordinator()),
                        (usages, leases) -> {
                            Metrics metrics = new Metrics();
                            metrics.add(ServerMetric.READY, ready ? 1 : 0);
                            metrics.addNode(node);
                            metrics.addBacklog(node.tablet().buckets());
                            usages.tables()
                                    .forEach(
                                            usage ->
                                                    metrics.addTable(
                                                            labels(
                                                                    requireNonNull(
                                                                            paths.get(
                                                                                    usage
                                                                                            .tableId()))),
                                                            usage));
                            metrics.addLeases(leases);
                            metrics.addCalls(node.calls().stats());
                            return metrics.finish();
                        },
                        node.pool());
    }

    /** None unless this node is the coordinator. The other metrics must not wait for that. */
    private static CompletableFuture<LeaseFigures> leases(Coordinator coordinator) {
        return !coordinator.isActive()
                ? CompletableFuture.completedFuture(LeaseFigures.NONE)
                : coordinator
                        .withReport(
                                report ->
                                        new LeaseFigures(report.unreadableLeases(), report.usage()))
                        .exceptionally(
                                e -> {
                                    if (!Async.explain(e).code().isRetriable()) {
                                        throw Async.explain(e);
                                    }
                                    return LeaseFigures.NONE;
                                })
                        .completeOnTimeout(
                                LeaseFigures.NONE, LEASES_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    }

    private void addNode(Backend node) {
        List<Bucket> all = node.tablet().buckets();
        List<Bucket> led = all.stream().filter(Bucket::leads).toList();
        Nodes nodes = node.uplink().nodes();
        DiskSpace disk = node.context().disk();
        node.tls()
                .ifPresent(
                        tls ->
                                add(
                                        ServerMetric.CERTIFICATE_EXPIRY_TIMESTAMP_SECONDS,
                                        tls.expiry().getEpochSecond()));
        add(ServerMetric.COORDINATOR, node.coordinator().isActive() ? 1 : 0);
        add(ServerMetric.LEADER_BUCKETS, led.size());
        add(
                ServerMetric.UNDER_REPLICATED_BUCKETS,
                led.stream()
                        .map(Bucket::assignment)
                        .filter(
                                now ->
                                        now.inSync().stream().filter(nodes::isLive).count()
                                                < now.replicas().size())
                        .count());
        add(
                ServerMetric.OFFLINE_BUCKETS,
                node.uplink().mirror().state().assignments().values().stream()
                        .filter(now -> now.value().leader().filter(nodes::isLive).isEmpty())
                        .count());
        add(
                ServerMetric.OUT_OF_SERVICE_BUCKETS,
                all.stream().filter(Bucket::isOutOfService).count());
        add(
                ServerMetric.TIERING_STUCK_BUCKETS,
                led.stream().filter(bucket -> bucket.remoteLog().isStuck()).count());
        add(ServerMetric.DISK_ROOM_BYTES, disk.usable() - disk.reserveBytes());
        add(ServerMetric.FAILED_DELETES_TOTAL, node.context().remote().janitor().failures());
    }

    private void addTable(List<String> table, Usage usage) {
        add(ServerMetric.WRITTEN_ROWS_TOTAL, table, usage.total().rowsWritten());
        add(ServerMetric.WRITTEN_BYTES_TOTAL, table, usage.total().bytesWritten());
        add(ServerMetric.READ_ROWS_TOTAL, table, usage.total().rowsRead());
        add(ServerMetric.READ_BYTES_TOTAL, table, usage.total().bytesRead());
        add(ServerMetric.LOOKUPS_TOTAL, table, usage.total().lookups());
        add(ServerMetric.LOCAL_BYTES, table, usage.localBytes());
        add(ServerMetric.SNAPSHOT_BYTES, table, usage.snapshotBytes());
        if (usage.unmeasuredBuckets() == 0) { // A gap in a graph is more honest than a dip.
            add(ServerMetric.ROWS, table, usage.rows());
            add(ServerMetric.REMOTE_BYTES, table, usage.remoteBytes());
        }
    }

    private void addBacklog(List<Bucket> buckets) {
        buckets.stream()
                .collect(
                        Collectors.toMap(
                                bucket -> bucket.table().path(), Metrics::backlogBytes, Long::sum))
                .forEach(
                        (table, bytes) ->
                                add(ServerMetric.TIERING_BACKLOG_BYTES, labels(table), bytes));
    }

    private void addLeases(LeaseFigures leases) {
        add(ServerMetric.UNREADABLE_LEASES, leases.unreadable());
        for (LeaseReport.TableUsage usage : leases.tables()) {
            List<String> table = labels(usage.table());
            add(ServerMetric.LEASES, table, usage.leases());
            add(ServerMetric.LEASED_SNAPSHOTS, table, usage.leasedSnapshots());
            add(ServerMetric.LEASE_HELD_BYTES, table, usage.heldBytes());
            add(ServerMetric.LEASE_OLDEST_AGE_SECONDS, table, usage.oldestAge().toMillis() / 1e3);
        }
    }

    /**
     * Micrometer has no meter for a histogram that is counted elsewhere, but its registry takes
     * one.
     */
    private void addCalls(Map<Integer, CallStats> calls) {
        HistogramSnapshot.Builder latency =
                HistogramSnapshot.builder()
                        .name(ServerMetric.REQUEST_SECONDS.exposedName())
                        .help(ServerMetric.REQUEST_SECONDS.meaning());
        calls.forEach(
                (id, stats) -> {
                    String name = CALL_NAMES.getOrDefault(id, id.toString());
                    long[] answers = stats.answers();
                    long count = LongStream.of(answers).sum();
                    if (count > 0) {
                        add(ServerMetric.REQUESTS_TOTAL, List.of(name), count);
                        stats.errors()
                                .forEach(
                                        (code, errors) ->
                                                add(
                                                        ServerMetric.REQUEST_ERRORS_TOTAL,
                                                        List.of(name, code.name()),
                                                        errors.doubleValue()));
                        latency.dataPoint(
                                HistogramSnapshot.HistogramDataPointSnapshot.builder()
                                        .labels(Labels.of("call", name))
                                        .classicHistogramBuckets(
                                                ClassicHistogramBuckets.of(
                                                        CallStats.boundsSeconds(), answers))
                                        .sum(stats.totalSeconds())
                                        .build());
                    }
                });
        HistogramSnapshot histogram = latency.build();
        registry.getPrometheusRegistry().register((Collector) () -> histogram);
    }

    private Answer finish() {
        new JvmMemoryMetrics().bindTo(registry);
        new JvmThreadMetrics().bindTo(registry);
        return Answer.of(
                200, "text/plain; version=0.0.4; charset=utf-8", registry.scrape().getBytes(UTF_8));
    }

    private void add(ServerMetric metric, Number value) {
        add(metric, List.of(), value);
    }

    /** {@code labels} has a value for each of the metric's labels. */
    private void add(ServerMetric metric, List<String> labels, Number value) {
        Tags tags = Tags.empty();
        for (int i = 0; i < labels.size(); i++) {
            tags = tags.and(metric.labels().get(i), labels.get(i));
        }
        String name = metric.exposedName();
        if (metric.isCounter()) {
            Counter.builder(name)
                    .description(metric.meaning())
                    .tags(tags)
                    .register(registry)
                    .increment(value.doubleValue());
        } else {
            Gauge.builder(name, () -> value)
                    .description(metric.meaning())
                    .tags(tags)
                    .register(registry);
        }
    }

    private static List<String> labels(TablePath path) {
        return List.of(path.database(), path.table());
    }

    private static long backlogBytes(Bucket bucket) {
        try {
            return bucket.leads()
                    ? bucket.log().backlog().stream()
                            .mapToLong(segment -> segment.file().toFile().length())
                            .sum()
                    : 0;
        } catch (FlussLiteException deposedOrDropped) {
            return 0;
        }
    }

    /** A call is named after its constant, so that a new one needs nothing here. */
    private static Map<Integer, String> callNames() {
        Map<Integer, String> names = new HashMap<>();
        for (Field field :
                Stream.of(Api.class, PeerApi.class)
                        .flatMap(type -> Stream.of(type.getFields()))
                        .toList()) {
            try {
                if (field.get(null) instanceof Api<?, ?> api) {
                    names.put(api.id(), field.getName().toLowerCase(Locale.ROOT));
                }
            } catch (IllegalAccessException e) {
                throw new LinkageError("Cannot read " + field, e);
            }
        }
        return names;
    }
}
