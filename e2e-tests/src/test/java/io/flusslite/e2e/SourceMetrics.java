package io.flusslite.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.flink.job.FlinkMetric;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.JobID;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

/** The {@link Testbed}'s metric reporter. It keeps source operators' metrics, by job and name. */
public final class SourceMetrics implements MetricReporter, MetricReporterFactory {
    private static final Map<Name, Set<Metric>> METRICS = new ConcurrentHashMap<>();

    private static final Set<Name> BY_OWNER = ConcurrentHashMap.newKeySet();

    private record Name(String job, String metric) {}

    /** Whether the job has registered a metric where the reference says. */
    public static boolean has(JobID job, FlinkMetric metric) {
        return BY_OWNER.contains(
                new Name(job.toString(), metric.owner() + " " + metric.exposedName()));
    }

    /** Counters count on after their task has ended. Gauges end with it. */
    static long sum(JobID job, String name) {
        Set<Metric> metrics = METRICS.get(new Name(job.toString(), name));
        assertThat(metrics).as("a source metric named %s", name).isNotEmpty();
        return metrics.stream().mapToLong(SourceMetrics::value).sum();
    }

    static void forgetAll() {
        METRICS.clear();
        BY_OWNER.clear();
    }

    @Override
    public MetricReporter createMetricReporter(Properties properties) {
        return this;
    }

    @Override
    public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
        Map<String, String> scope = group.getAllVariables();
        boolean ofSource = scope.getOrDefault("<operator_name>", "").startsWith("Source");
        String ownerInSource = scope.containsKey("<subtask_index>") ? "reader" : "enumerator";
        BY_OWNER.add(
                new Name(scope.get("<job_id>"), (ofSource ? ownerInSource : "sink") + " " + name));
        if (ofSource) {
            METRICS.computeIfAbsent(
                            new Name(scope.get("<job_id>"), name),
                            key -> ConcurrentHashMap.newKeySet())
                    .add(metric);
        }
    }

    @Override
    public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {
        Set<Metric> metrics = METRICS.get(new Name(group.getAllVariables().get("<job_id>"), name));
        if (metrics != null && metric instanceof Gauge) {
            metrics.remove(metric);
        }
    }

    @Override
    public void open(MetricConfig config) {}

    @Override
    public void close() {}

    private static long value(Metric metric) {
        return metric instanceof Counter counter
                ? counter.getCount()
                : ((Number) ((Gauge<?>) metric).getValue()).longValue();
    }
}
