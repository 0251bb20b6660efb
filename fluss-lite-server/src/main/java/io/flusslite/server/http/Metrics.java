package io.flusslite.server.http;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.TablePath;
import io.flusslite.server.bucket.Bucket;
import io.flusslite.server.bucket.BucketContext;
import io.flusslite.server.coordinator.Coordinator;
import io.flusslite.server.coordinator.LeaseReport;
import io.flusslite.server.log.LogView;
import io.flusslite.server.replication.Assignment;
import io.flusslite.server.replication.Nodes;
import io.flusslite.server.tablet.Tablet;
import io.flusslite.server.tiering.Janitor;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** The server's metrics in Prometheus's format. Each is computed when it is asked for. */
public final class Metrics {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    private record PerTable(MultiGauge gauge, ToDoubleFunction<LeaseReport.TableUsage> value) {}

    private final Coordinator coordinator;
    private final Tablet tablet;
    private final MultiGauge backlog;
    private final PrometheusMeterRegistry registry =
            new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final AtomicInteger unreadableLeases = new AtomicInteger();
    private final List<PerTable> perTable = new ArrayList<>();

    public Metrics(Coordinator coordinator, Tablet tablet, BucketContext context) {
        this.tablet = tablet;
        this.coordinator = coordinator;
        perTable("leases", "Leases that hold part of the table", LeaseReport.TableUsage::leases);
        perTable(
                "leased.snapshots",
                "Snapshots that a lease holds",
                LeaseReport.TableUsage::leasedSnapshots);
        perTable(
                "lease.held.bytes",
                "Snapshot files and log kept only for leases",
                LeaseReport.TableUsage::heldBytes);
        perTable(
                "lease.oldest.age.seconds",
                "Age of the oldest lease",
                usage -> usage.oldestAge().toMillis() / 1e3);
        Gauge.builder("flusslite.unreadable.leases", unreadableLeases::get)
                .description("While above 0, nothing is retired")
                .register(registry);
        Gauge.builder("flusslite.buckets.out.of.service", () -> count(Bucket::isOutOfService))
                .description("Buckets with a damaged log or a failed disk")
                .register(registry);
        Gauge.builder("flusslite.coordinator", () -> coordinator.isActive() ? 1 : 0)
                .description("1 on the coordinator, which alone has the metrics of leases")
                .register(registry);
        Gauge.builder("flusslite.leader.buckets", () -> count(Bucket::leads))
                .description("Buckets that this node leads")
                .register(registry);
        Gauge.builder(
                        "flusslite.under.replicated.buckets",
                        () ->
                                count(
                                        b ->
                                                b.leads()
                                                        && isUnderReplicated(
                                                                b.assignment(),
                                                                context.cluster().nodes())))
                .description("Those of them that have a replica out of sync")
                .register(registry);
        backlog =
                MultiGauge.builder("flusslite.tiering.backlog.bytes")
                        .description("Ended segments that are not yet in the remote tier")
                        .register(registry);
        Gauge.builder(
                        "flusslite.tiering.stuck.buckets",
                        () -> count(b -> b.leads() && b.remoteLog().isStuck()))
                .description("Buckets whose last attempt to tier failed or was refused")
                .register(registry);
        Gauge.builder(
                        "flusslite.disk.room.bytes",
                        () -> context.disk().usable() - context.disk().reserveBytes())
                .description("Free space above data.min-free-space")
                .register(registry);
        FunctionCounter.builder(
                        "flusslite.failed.deletes", context.remote().janitor(), Janitor::failures)
                .description("Failed attempts to delete retired files")
                .register(registry);
        new JvmMemoryMetrics().bindTo(registry);
        new JvmThreadMetrics().bindTo(registry);
    }

    String scrape() {
        unreadableLeases.set(0);
        List<LeaseReport.TableUsage> tables =
                coordinator
                        .withReport(
                                report -> {
                                    unreadableLeases.set(report.unreadableLeases());
                                    return report.usage();
                                })
                        .exceptionally(
                                e -> {
                                    if (!FlussLiteException.from(e).code().isRetriable()) {
                                        throw FlussLiteException.from(e);
                                    }
                                    return List
                                            .of(); // Another node is the coordinator, or none is.
                                })
                        .orTimeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                        .join();
        for (PerTable metric : perTable) {
            set(
                    metric.gauge(),
                    tables.stream()
                            .collect(
                                    Collectors.toMap(
                                            LeaseReport.TableUsage::table,
                                            metric.value()::applyAsDouble)));
        }
        Map<TablePath, Double> backlogBytes = new HashMap<>();
        for (Bucket bucket : tablet.buckets()) {
            List<LogView.Sealed> waiting = bucket.leads() ? backlog(bucket) : List.of();
            double bytes =
                    waiting.stream().mapToLong(segment -> segment.file().toFile().length()).sum();
            backlogBytes.merge(bucket.table().path(), bytes, Double::sum);
        }
        set(backlog, backlogBytes);
        return registry.scrape();
    }

    private static List<LogView.Sealed> backlog(Bucket bucket) {
        try {
            return bucket.log().backlog();
        } catch (FlussLiteException deposedOrDropped) {
            return List.of();
        }
    }

    private static boolean isUnderReplicated(Assignment now, Nodes nodes) {
        return now.inSync().stream().filter(nodes::isLive).count() < now.replicas().size();
    }

    private long count(Predicate<Bucket> test) {
        return tablet.buckets().stream().filter(test).count();
    }

    private static void set(MultiGauge gauge, Map<TablePath, Double> values) {
        List<MultiGauge.Row<?>> rows = new ArrayList<>();
        values.forEach(
                (path, value) ->
                        rows.add(
                                MultiGauge.Row.of(
                                        Tags.of("database", path.database(), "table", path.table()),
                                        value)));
        gauge.register(rows, /* overwrite= */ true);
    }

    private void perTable(
            String name, String description, ToDoubleFunction<LeaseReport.TableUsage> value) {
        MultiGauge gauge =
                MultiGauge.builder("flusslite." + name).description(description).register(registry);
        perTable.add(new PerTable(gauge, value));
    }
}
