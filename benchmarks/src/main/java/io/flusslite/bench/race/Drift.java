package io.flusslite.bench.race;

import java.util.List;

/**
 * Whether something that is sampled under a steady load keeps growing. The first third of the
 * samples is the way to a steady state. Medians are compared, since much peaks for a moment.
 */
public record Drift(double middleMedian, double lastMedian) {
    private static final double TOLERANCE = 1.03;

    public static Drift of(List<Double> samples) {
        int third = samples.size() / 3;
        int size = samples.size();
        return new Drift(
                median(samples.subList(size - 2 * third, size - third)),
                median(samples.subList(size - third, size)));
    }

    public boolean isLevel() {
        return lastMedian <= middleMedian * TOLERANCE;
    }

    private static double median(List<Double> samples) {
        return Result.Score.middle(
                samples.stream().mapToDouble(sample -> sample).sorted().toArray());
    }
}
