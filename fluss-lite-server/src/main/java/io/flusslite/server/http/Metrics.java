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
                            metrics.gauge(
                                    "ready",
                                    "1 while /health/ready answers 200",
                                    Tags.empty(),
                                    ready ? 1 : 0);
                            metrics.addNode(node);
                            metrics.addBacklog(node.tablet().buckets());
                            usages.tables()
                                    .forEach(
                                            usage ->
                                                    metrics.addTable(
                                                            tags(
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
        Tags none = Tags.empty();
        node.tls()
                .ifPresent(
                        tls ->
                                gauge(
                                        "certificate.expiry.seconds",
                                        "When this node's certificate expires, since 1970",
                                        none,
                                        tls.expiry().getEpochSecond()));
        gauge(
                "coordinator",
                "1 on the coordinator, which alone has the metrics of leases",
                none,
                node.coordinator().isActive() ? 1 : 0);
        gauge("leader.buckets", "Buckets that this node leads", none, led.size());
        gauge(
                "under.replicated.buckets",
                "Those of them that have a replica out of sync",
                none,
                led.stream()
                        .map(Bucket::assignment)
                        .filter(
                                now ->
                                        now.inSync().stream().filter(nodes::isLive).count()
                                                < now.replicas().size())
                        .count());
        gauge(
                "offline.buckets",
                "Buckets of the whole cluster that have no leader",
                none,
                node.uplink().mirror().state().assignments().values().stream()
                        .filter(now -> now.value().leader().filter(nodes::isLive).isEmpty())
                        .count());
        gauge(
                "buckets.out.of.service",
                "Buckets with a damaged log or a failed disk",
                none,
                all.stream().filter(Bucket::isOutOfService).count());
        gauge(
                "tiering.stuck.buckets",
                "Buckets whose last attempt to tier failed or was refused",
                none,
                led.stream().filter(bucket -> bucket.remoteLog().isStuck()).count());
        gauge(
                "disk.room.bytes",
                "Free space above data.min-free-space",
                none,
                disk.usable() - disk.reserveBytes());
        counter(
                "failed.deletes",
                "Failed attempts to delete retired files",
                none,
                node.context().remote().janitor().failures());
    }

    private void addTable(Tags table, Usage usage) {
        counter("written.rows", "Rows in acknowledged writes", table, usage.total().rowsWritten());
        counter(
                "written.bytes",
                "Bytes of acknowledged writes",
                table,
                usage.total().bytesWritten());
        counter("read.rows", "Rows sent to clients", table, usage.total().rowsRead());
        counter(
                "read.bytes",
                "Bytes of the rows sent to clients",
                table,
                usage.total().bytesRead());
        counter("lookups", "Keys and prefixes looked up", table, usage.total().lookups());
        gauge("local.bytes", "Logs and stores on this node's disk", table, usage.localBytes());
        gauge(
                "snapshot.bytes",
                "Snapshots of the buckets that this node leads",
                table,
                usage.snapshotBytes());
        if (usage.unmeasuredBuckets() == 0) { // A gap in a graph is more honest than a dip.
            gauge("rows", "Rows of the buckets that this node leads", table, usage.rows());
            gauge(
                    "remote.bytes",
                    "Remote log of the buckets that this node leads",
                    table,
                    usage.remoteBytes());
        }
    }

    private void addBacklog(List<Bucket> buckets) {
        buckets.stream()
                .collect(
                        Collectors.toMap(
                                bucket -> bucket.table().path(), Metrics::backlogBytes, Long::sum))
                .forEach(
                        (table, bytes) ->
                                gauge(
                                        "tiering.backlog.bytes",
                                        "Ended segments that are not yet in the remote tier",
                                        tags(table),
                                        bytes));
    }

    private void addLeases(LeaseFigures leases) {
        gauge(
                "unreadable.leases",
                "While above 0, nothing is retired",
                Tags.empty(),
                leases.unreadable());
        for (LeaseReport.TableUsage usage : leases.tables()) {
            Tags table = tags(usage.table());
            gauge("leases", "Leases that hold part of the table", table, usage.leases());
            gauge(
                    "leased.snapshots",
                    "Snapshots that a lease holds",
                    table,
                    usage.leasedSnapshots());
            gauge(
                    "lease.held.bytes",
                    "Snapshot files and log kept only for leases",
                    table,
                    usage.heldBytes());
            gauge(
                    "lease.oldest.age.seconds",
                    "Age of the oldest lease",
                    table,
                    usage.oldestAge().toMillis() / 1e3);
        }
    }

    /**
     * Micrometer has no meter for a histogram that is counted elsewhere, but its registry takes
     * one.
     */
    private void addCalls(Map<Integer, CallStats> calls) {
        HistogramSnapshot.Builder latency =
                HistogramSnapshot.builder()
                        .name("flusslite_request_seconds")
                        .help("From a request's arrival to its answer");
        calls.forEach(
                (id, stats) -> {
                    String name = CALL_NAMES.getOrDefault(id, id.toString());
                    long[] answers = stats.answers();
                    long count = LongStream.of(answers).sum();
                    if (count > 0) {
                        counter("requests", "Requests answered", Tags.of("call", name), count);
                        stats.errors()
                                .forEach(
                                        (code, errors) ->
                                                counter(
                                                        "request.errors",
                                                        "Requests that failed, wholly or for a bucket",
                                                        Tags.of("call", name, "code", code.name()),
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

    private void gauge(String name, String description, Tags tags, Number value) {
        Gauge.builder("flusslite." + name, () -> value)
                .description(description)
                .tags(tags)
                .register(registry);
    }

    private void counter(String name, String description, Tags tags, Number value) {
        Counter.builder("flusslite." + name)
                .description(description)
                .tags(tags)
                .register(registry)
                .increment(value.doubleValue());
    }

    private static Tags tags(TablePath path) {
        return Tags.of("database", path.database(), "table", path.table());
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
