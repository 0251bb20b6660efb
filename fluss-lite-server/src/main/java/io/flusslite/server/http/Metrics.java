package io.flusslite.server.http;

import io.flusslite.server.coordinator.Coordinator;
import io.flusslite.server.coordinator.Janitor;
import io.flusslite.server.coordinator.LeaseReport;
import io.flusslite.server.tablet.Tablet;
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
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ToDoubleFunction;

/** The server's metrics in Prometheus's format. Each is computed when it is asked for. */
public final class Metrics {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    private record PerTable(MultiGauge gauge, ToDoubleFunction<LeaseReport.TableUsage> value) {}

    private final Coordinator coordinator;
    private final PrometheusMeterRegistry registry =
            new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final AtomicInteger unreadableLeases = new AtomicInteger();
    private final List<PerTable> perTable = new ArrayList<>();

    public Metrics(Coordinator coordinator, Janitor janitor, Tablet tablet) {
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
        Gauge.builder("flusslite.buckets.out.of.service", tablet::bucketsOutOfService)
                .description("Buckets with a damaged log or a failed disk")
                .register(registry);
        FunctionCounter.builder("flusslite.failed.deletes", janitor, Janitor::failures)
                .description("Failed attempts to delete retired files")
                .register(registry);
        new JvmMemoryMetrics().bindTo(registry);
        new JvmThreadMetrics().bindTo(registry);
    }

    String scrape() {
        List<LeaseReport.TableUsage> tables =
                coordinator
                        .withLeases(
                                desk -> {
                                    LeaseReport report = desk.report();
                                    unreadableLeases.set(report.unreadableLeases());
                                    return report.usage();
                                })
                        .orTimeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                        .join();
        for (PerTable metric : perTable) {
            List<MultiGauge.Row<?>> rows = new ArrayList<>();
            for (LeaseReport.TableUsage usage : tables) {
                Tags tags =
                        Tags.of(
                                "database",
                                usage.table().database(),
                                "table",
                                usage.table().table());
                rows.add(MultiGauge.Row.of(tags, metric.value().applyAsDouble(usage)));
            }
            metric.gauge().register(rows, true);
        }
        return registry.scrape();
    }

    private void perTable(
            String name, String description, ToDoubleFunction<LeaseReport.TableUsage> value) {
        MultiGauge gauge =
                MultiGauge.builder("flusslite." + name).description(description).register(registry);
        perTable.add(new PerTable(gauge, value));
    }
}
