package io.flusslite.bench.race;

import io.flusslite.bench.contender.Aim;
import io.flusslite.bench.race.Result.Heat;
import io.flusslite.bench.race.Result.Score;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of a run, in the shape of the JSON.
 *
 * @param scale the fraction of the rows that was used
 * @param flussOverrides Fluss's settings from the command line
 * @param failed the workloads that gave no result
 */
public record Report(
        int version,
        double scale,
        int rounds,
        int cores,
        String java,
        Map<String, String> flussOverrides,
        List<Result> results,
        List<String> failed) {

    public static final int VERSION = 1;

    private static final String LINE = "%-20s %-13s %-20s %9s %19s %7s %7s %8s %6s";

    /** The table for people. */
    public String text() {
        List<String> lines = new ArrayList<>();
        lines.add(
                line(
                        "workload",
                        "data",
                        "system",
                        "median",
                        "range",
                        "client",
                        "server",
                        "server",
                        "ratio"));
        for (Result result : results) {
            lines.add("");
            lines.add(
                    line(
                            result.name(),
                            "",
                            "",
                            result.unit(),
                            "",
                            "CPU s",
                            "CPU s",
                            "peak MiB",
                            ratio(result.ratio())));
            result.dataSets().forEach(heat -> lines.addAll(lines(heat)));
        }
        lines.add("");
        lines.add("Medians of %d turns on %d cores, Java %s.".formatted(rounds, cores, java));
        lines.add("Above 1, fluss-lite is better. A workload's ratio is the lower of its two.");
        if (hasTargets()) {
            lines.add(
                    "Against a target, the ratio is that of the slowest turn. The session timeout is %d s."
                            .formatted(Aim.SESSION_TIMEOUT.toSeconds()));
        }
        if (scale != 1) {
            lines.add("Scale " + scale + ": only a run with all rows gives figures to quote.");
        }
        if (!flussOverrides.isEmpty()) {
            lines.add("Fluss ran with " + flussOverrides + ".");
        }
        failed.forEach(name -> lines.add(name + " failed, and has no result."));
        return String.join("\n", lines);
    }

    /** A figure with about three digits that matter. */
    static String figure(double figure) {
        if (figure >= 1e6) {
            return String.format(Locale.ROOT, "%.2fM", figure / 1e6);
        }
        return figure >= 1e3
                ? String.format(Locale.ROOT, "%.1fk", figure / 1e3)
                : String.format(Locale.ROOT, figure < 10 ? "%.3f" : "%.1f", figure);
    }

    private static List<String> lines(Heat heat) {
        List<String> lines = new ArrayList<>();
        for (Score score : heat.contenders()) {
            lines.add(
                    line(
                            "",
                            lines.isEmpty() ? heat.name() : "",
                            score.name(),
                            figure(score.median()),
                            score.name().equals(Score.TARGET)
                                    ? ""
                                    : figure(score.min()) + " to " + figure(score.max()),
                            cpu(score.clientCpuSeconds()),
                            cpu(score.serverCpuSeconds()),
                            score.serverPeakMebibytes() == null
                                    ? ""
                                    : Math.round(score.serverPeakMebibytes()),
                            lines.isEmpty() ? ratio(heat.ratio()) : ""));
        }
        heat.notes().forEach(note -> lines.add(line("", "", "! " + note, "", "", "", "", "", "")));
        return lines;
    }

    private static String cpu(@Nullable Double seconds) {
        return seconds == null ? "" : figure(seconds);
    }

    private boolean hasTargets() {
        return results.stream()
                .flatMap(result -> result.dataSets().stream())
                .flatMap(heat -> heat.contenders().stream())
                .anyMatch(score -> score.name().equals(Score.TARGET));
    }

    private static String ratio(double ratio) {
        return String.format(Locale.ROOT, "%.2f", ratio);
    }

    private static String line(Object... cells) {
        return LINE.formatted(cells).stripTrailing();
    }
}
