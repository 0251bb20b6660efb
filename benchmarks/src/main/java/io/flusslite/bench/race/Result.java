package io.flusslite.bench.race;

import java.time.Duration;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * What a workload came to, in the shape of the JSON.
 *
 * @param ratio the lowest of the data sets' ratios. Above 1, fluss-lite is better.
 */
public record Result(String name, double ratio, String unit, List<Heat> dataSets) {
    /**
     * All contenders on one data set.
     *
     * @param notes the rules of the race that could not be kept
     */
    public record Heat(String name, double ratio, List<Score> contenders, List<String> notes) {
        /** A drill meets its target only if its slowest turn does. */
        static Heat against(Duration target, String name, String contender, List<Duration> times) {
            Score ours = Score.ofTimes(contender, times);
            Score goal = Score.ofTimes(Score.TARGET, List.of(target));
            return new Heat(name, goal.max() / ours.max(), List.of(ours, goal), List.of());
        }
    }

    /**
     * One contender's timed turns. The CPU seconds are medians, for one turn, and the peak is since
     * the servers' start. A drill has neither.
     */
    public record Score(
            String name,
            double median,
            double min,
            double max,
            @Nullable Double clientCpuSeconds,
            @Nullable Double serverCpuSeconds,
            @Nullable Double serverPeakMebibytes) {

        static final String TARGET = "target";

        static Score ofTimes(String name, List<Duration> times) {
            double[] seconds =
                    times.stream().mapToDouble(time -> time.toNanos() / 1e9).sorted().toArray();
            return new Score(
                    name,
                    middle(seconds),
                    seconds[0],
                    seconds[seconds.length - 1],
                    null,
                    null,
                    null);
        }

        static Score of(String name, List<Turn> turns, double peakMebibytes) {
            double[] figures = sorted(turns, Turn::figure);
            return new Score(
                    name,
                    middle(figures),
                    figures[0],
                    figures[figures.length - 1],
                    middle(sorted(turns, turn -> turn.seconds().clientCpu())),
                    middle(sorted(turns, turn -> turn.seconds().serverCpu())),
                    peakMebibytes);
        }

        private static double[] sorted(List<Turn> turns, ToDoubleFunction<Turn> value) {
            return turns.stream().mapToDouble(value).sorted().toArray();
        }

        static double middle(double[] sorted) {
            return (sorted[sorted.length / 2] + sorted[(sorted.length - 1) / 2]) / 2;
        }
    }

    static Result of(String name, Unit unit, List<Heat> heats) {
        double lowest = heats.stream().mapToDouble(Heat::ratio).min().orElseThrow();
        return new Result(name, lowest, unit.label(), heats);
    }
}
