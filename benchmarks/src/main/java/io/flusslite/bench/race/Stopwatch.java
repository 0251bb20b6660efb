package io.flusslite.bench.race;

import static java.util.Objects.requireNonNull;

import io.flusslite.bench.process.Machine;
import io.flusslite.bench.process.Servers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Times one turn: on the wall, and in CPU of the client, of its servers and of the idle ones. */
public final class Stopwatch {
    /** Seconds, since some start. */
    record Reading(double wall, double clientCpu, double serverCpu, double idleCpu) {}

    private final Servers own;
    private final List<Servers> idle;

    /** Set on a thread of Flink's where timing begins with the first row. */
    private volatile @Nullable Reading start;

    private final List<Reading> laps = new ArrayList<>();

    Stopwatch(Servers own, List<Servers> idle) {
        this.own = own;
        this.idle = idle;
    }

    public void start() {
        start = now();
    }

    public void stop() {
        Reading end = now();
        Reading begin = requireNonNull(start, "The stopwatch was never started");
        laps.add(
                new Reading(
                        end.wall - begin.wall,
                        end.clientCpu - begin.clientCpu,
                        end.serverCpu - begin.serverCpu,
                        end.idleCpu - begin.idleCpu));
    }

    /** Starts, does the work and stops. */
    public void time(Runnable work) {
        start();
        work.run();
        stop();
    }

    /** The rate of a count over the time from start to stop. */
    public double perSecond(long count) {
        return count / seconds();
    }

    /** The time from the last start to its stop. */
    public double seconds() {
        if (laps.isEmpty()) {
            throw new IllegalStateException("The stopwatch was never stopped");
        }
        return laps.get(laps.size() - 1).wall;
    }

    /** What passed from each start to its stop. */
    List<Reading> laps() {
        return laps;
    }

    private Reading now() {
        double client = seconds(Machine.cpu(ProcessHandle.current()));
        double server = seconds(own.cpu());
        double others = idle.stream().mapToDouble(servers -> seconds(servers.cpu())).sum();
        return new Reading(System.nanoTime() / 1e9, client, server, others);
    }

    private static double seconds(Duration duration) {
        return duration.toNanos() / 1e9;
    }
}
