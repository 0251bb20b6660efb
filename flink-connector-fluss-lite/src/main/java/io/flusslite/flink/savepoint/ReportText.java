package io.flusslite.flink.savepoint;

import io.flusslite.common.protocol.SavepointMessages;
import io.flusslite.flink.savepoint.SavepointReport.OfBucket;
import io.flusslite.flink.savepoint.SavepointReport.OfSource;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A report for a terminal. Buckets are grouped by their reason, the worst and most urgent first.
 */
public final class ReportText {
    private static final int BUCKETS_IN_A_GROUP = 8;

    private final SavepointReport report;
    private final int maxInGroup;
    private final List<String> lines = new ArrayList<>();

    private ReportText(SavepointReport report, int maxInGroup) {
        this.report = report;
        this.maxInGroup = maxInGroup;
    }

    /** With the first few buckets of each group. */
    public static String brief(SavepointReport report) {
        return new ReportText(report, BUCKETS_IN_A_GROUP).format();
    }

    /** With every bucket. */
    public static String full(SavepointReport report) {
        return new ReportText(report, Integer.MAX_VALUE).format();
    }

    /** Text from a file must not steer the terminal. */
    public static String printable(String text) {
        return text.replaceAll("\\p{Cc}", "?");
    }

    private String format() {
        lines.add("Savepoint " + report.path());
        lines.add(
                "Checkpoint "
                        + report.checkpointId()
                        + ", checked at "
                        + time(report.checkedAtMillis()));
        report.sources().forEach(this::addSource);
        lines.add("");
        Finding whole = report.finding();
        lines.add("The savepoint " + whole.verdict().words() + ".");
        whole.asItIsUntilMillis()
                .ifPresent(until -> lines.add("  As it is until:   " + until(until)));
        whole.restorableUntilMillis()
                .ifPresent(until -> lines.add("  Restorable until: " + until(until)));
        report.pin()
                .ifPresent(
                        pin ->
                                lines.add(
                                        "Pinned until "
                                                + time(pin.expiresAtMillis())
                                                + ". To undo that: fluss-lite lease drop "
                                                + pin.name()));
        return lines.stream().map(ReportText::printable).collect(Collectors.joining("\n"));
    }

    private void addSource(OfSource source) {
        lines.add("");
        lines.add(
                source.operator()
                        + source.table().map(table -> ", reading " + table).orElse("")
                        + ": "
                        + source.finding().verdict().words());
        if (source.buckets().isEmpty() && source.futurePartitions().isEmpty()) {
            lines.add("  " + source.finding().reason().words());
        }
        source.buckets().stream()
                .sorted(Comparator.comparing(OfBucket::finding, Finding.WORST_FIRST))
                .collect(
                        Collectors.groupingBy(
                                bucket -> bucket.finding().reason(),
                                LinkedHashMap::new,
                                Collectors.toList()))
                .forEach(this::addGroup);
        source.futurePartitions()
                .ifPresent(
                        future ->
                                lines.add(
                                        "  Future partitions: restorable until "
                                                + until(future.restorableUntilMillis())
                                                + ". "
                                                + future.reason().words()));
    }

    private void addGroup(Reason reason, List<OfBucket> buckets) {
        lines.add(
                "  "
                        + buckets.size()
                        + (buckets.size() == 1 ? " bucket: " : " buckets: ")
                        + reason.verdict().words()
                        + ". "
                        + reason.words());
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("BUCKET", "POSITION", "AS IT IS UNTIL", "RESTORABLE UNTIL"));
        buckets.stream().limit(maxInGroup).map(this::cells).forEach(rows::add);
        int[] widths =
                IntStream.range(0, rows.get(0).size())
                        .map(
                                column ->
                                        rows.stream()
                                                .mapToInt(row -> row.get(column).length())
                                                .max()
                                                .orElseThrow())
                        .toArray();
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder("    ");
            for (int i = 0; i < row.size(); i++) {
                line.append(row.get(i)).append(" ".repeat(widths[i] - row.get(i).length() + 2));
            }
            lines.add(line.toString().stripTrailing());
        }
        if (buckets.size() > maxInGroup) {
            lines.add("    and " + (buckets.size() - maxInGroup) + " more, which --all shows");
        }
    }

    private List<String> cells(OfBucket bucket) {
        return List.of(
                bucket.partition().map(name -> name + "/").orElse("") + bucket.bucket(),
                bucket.position(),
                until(bucket.finding().asItIsUntilMillis()),
                until(bucket.finding().restorableUntilMillis()));
    }

    private String until(OptionalLong millis) {
        return millis.isPresent() ? until(millis.getAsLong()) : "-";
    }

    private String until(long millis) {
        if (millis >= SavepointMessages.NEVER_MILLIS) {
            return "no limit";
        }
        return millis <= report.checkedAtMillis() ? "not promised" : time(millis);
    }

    private static String time(long millis) {
        return Instant.ofEpochMilli(millis).truncatedTo(ChronoUnit.SECONDS).toString();
    }
}
