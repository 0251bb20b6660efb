package io.flusslite.bench.race;

import java.util.Collections;
import java.util.List;

/**
 * Whether something that is sampled under a steady load keeps growing. The first third of the
 * samples is the way to a steady state. Highs are compared, since much rises and falls in cycles.
 */
public record Drift(double middleHigh, double lastHigh) {
    private static final double TOLERANCE = 1.1;

    public static Drift of(List<Double> samples) {
        int third = samples.size() / 3;
        int size = samples.size();
        return new Drift(
                Collections.max(samples.subList(size - 2 * third, size - third)),
                Collections.max(samples.subList(size - third, size)));
    }

    public boolean isLevel() {
        return lastHigh <= middleHigh * TOLERANCE;
    }
}
