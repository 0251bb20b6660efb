package io.flusslite.bench.race;

import java.util.List;

/**
 * Whether something that is sampled under a steady load keeps growing. The first third of the
 * samples is the way to a steady state. Means are compared, since much rises and falls in cycles.
 */
public record Drift(double middleMean, double lastMean) {
    private static final double TOLERANCE = 1.03;

    public static Drift of(List<Double> samples) {
        int third = samples.size() / 3;
        int size = samples.size();
        return new Drift(
                mean(samples.subList(size - 2 * third, size - third)),
                mean(samples.subList(size - third, size)));
    }

    public boolean isLevel() {
        return lastMean <= middleMean * TOLERANCE;
    }

    private static double mean(List<Double> samples) {
        return samples.stream().mapToDouble(sample -> sample).average().orElseThrow();
    }
}
