package io.flusslite.bench.workload;

import io.flusslite.bench.contender.Aim;
import io.flusslite.bench.contender.FlussLite;
import io.flusslite.bench.process.Footprint;
import io.flusslite.bench.process.Machine;
import io.flusslite.bench.process.Patience;
import io.flusslite.bench.race.Drift;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;

/**
 * Watches a server under a {@link MixedLoad} for drift, and afterwards for the CPU that idling
 * takes.
 */
public record Soak(FlussLite server, Consumer<String> out) {
    public static final int MIN_MINUTES = 3;

    private static final List<String> MEASURES =
            List.of("RSS MiB", "threads", "open files", "disk MiB");
    private static final int SAMPLES_PER_MINUTE = 6;
    private static final Duration IDLE = Duration.ofSeconds(30);

    /** Returns whether all stayed level. */
    public boolean run(int minutes) {
        server.serve(Aim.SOAK);
        MixedLoad load = new MixedLoad(server);
        List<List<Double>> samples = new ArrayList<>();
        out.accept("minute " + MEASURES);
        while (samples.size() < minutes * SAMPLES_PER_MINUTE) {
            Patience.letPass(Duration.ofMinutes(1).dividedBy(SAMPLES_PER_MINUTE));
            load.throwAnyFailure();
            List<Double> sample = sample();
            samples.add(sample);
            if (samples.size() % SAMPLES_PER_MINUTE == 0) {
                // Garbage in the old generation would wait for an hour, and look like a leak.
                server.dataServer().collectGarbage();
                out.accept(
                        samples.size() / SAMPLES_PER_MINUTE
                                + " "
                                + sample.stream().map(Math::round).toList());
            }
        }
        load.stop();
        boolean isLevel = judge(samples);
        load.withIdleJob(() -> watchIdling("With an idle job"));
        watchIdling("With no job");
        return isLevel;
    }

    private List<Double> sample() {
        Footprint held = server.servers().footprint();
        long diskBytes =
                Machine.filesUnder(server.servers().storage()).stream()
                        .mapToLong(file -> file.toFile().length())
                        .sum();
        return List.of(
                held.residentMebibytes(),
                (double) held.threads(),
                (double) held.openFiles(),
                diskBytes / (double) (1 << 20));
    }

    private boolean judge(List<List<Double>> samples) {
        boolean isLevel = true;
        for (String measure : MEASURES) {
            Drift drift =
                    Drift.of(
                            samples.stream()
                                    .map(sample -> sample.get(MEASURES.indexOf(measure)))
                                    .toList());
            out.accept(
                    String.format(
                            Locale.ROOT,
                            "%s: a median of %.0f in the middle third and %.0f in the last: %s",
                            measure,
                            drift.middleMedian(),
                            drift.lastMedian(),
                            drift.isLevel() ? "level" : "DRIFTS"));
            isLevel &= drift.isLevel();
        }
        return isLevel;
    }

    private void watchIdling(String when) {
        Patience.letPass(IDLE); // Deletions and the JIT end first.
        Duration ofServer = server.servers().cpu();
        Duration ofFlink = Machine.cpu(ProcessHandle.current());
        Patience.letPass(IDLE);
        out.accept(
                String.format(
                        Locale.ROOT,
                        "%s, the server takes %.2f%% of a core, and this process %.2f%%.",
                        when,
                        percent(server.servers().cpu().minus(ofServer)),
                        percent(Machine.cpu(ProcessHandle.current()).minus(ofFlink))));
    }

    private static double percent(Duration cpu) {
        return 100.0 * cpu.toNanos() / IDLE.toNanos();
    }
}
