package io.flusslite.bench.race;

import io.flusslite.bench.contender.Contender;
import io.flusslite.bench.contender.FlussLite;
import io.flusslite.bench.data.DataSet;
import io.flusslite.bench.process.Machine;
import io.flusslite.bench.process.Patience;
import io.flusslite.bench.process.Servers;
import io.flusslite.bench.race.Result.Heat;
import io.flusslite.bench.race.Result.Score;
import io.flusslite.bench.race.Workload.Trial;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs a workload by the rules. For each data set every contender is prepared and warmed up, and
 * then they take turns. Before each turn the machine comes to rest, and a turn during which an idle
 * server worked is taken again.
 */
public final class Race implements AutoCloseable {
    /** Short turns look flat, by chance, long before the JIT is done. */
    private static final Duration MIN_WARM_UP = Duration.ofSeconds(10);

    private static final int MAX_WARM_UP_TURNS = 10;
    private static final int MAX_RETAKES = 2;
    private static final Duration REST_WINDOW = Duration.ofMillis(200);
    private static final Duration REST_CPU = Duration.ofMillis(20);

    private final Contender<?> ours;
    private final FlussLite oursDurable;
    private final Contender<?> oursSecured;
    private final Optional<? extends Contender<?>> theirs;
    private final List<Contender<?>> everyone;
    private final int rounds;
    private final double scale;
    private final Consumer<String> progress;

    /**
     * A race whose ratio compares {@code ours} with {@code theirs}.
     *
     * @param oursDurable shown beside them where a workload waits for writes, and alone in a drill
     * @param oursSecured like {@code ours}, with TLS and a login
     * @param scale the share of the full sizes and times
     */
    public Race(
            Contender<?> ours,
            FlussLite oursDurable,
            Contender<?> oursSecured,
            Optional<? extends Contender<?>> theirs,
            int rounds,
            double scale,
            Consumer<String> progress) {
        this.ours = ours;
        this.oursDurable = oursDurable;
        this.theirs = theirs;
        this.oursSecured = oursSecured;
        this.everyone =
                Stream.<Contender<?>>concat(
                                Stream.of(ours, oursDurable, oursSecured), theirs.stream())
                        .toList();
        this.rounds = rounds;
        this.scale = scale;
        this.progress = progress;
    }

    /** One result for each of the workload's {@link Workload#resultNames}. */
    public List<Result> run(Workload workload, List<DataSet> dataSets) {
        List<Contender<?>> field = field(workload);
        Stream.of(oursDurable, oursSecured)
                .filter(contender -> !field.contains(contender))
                .forEach(contender -> contender.servers().stop());
        progress.accept(workload.name() + ": starting servers");
        field.forEach(contender -> contender.serve(workload.aim()));
        workload.baseline().ifPresent(other -> ours.serve(other.aim()));
        List<List<Heat>> byData =
                dataSets.stream()
                        .filter(workload::runsOn)
                        .map(data -> heats(workload, data, field))
                        .toList();
        List<Result> results = new ArrayList<>();
        for (String name : workload.resultNames()) {
            int lap = results.size();
            results.add(
                    Result.of(
                            name,
                            workload.unit(),
                            byData.stream().map(heats -> heats.get(lap)).toList()));
        }
        return results;
    }

    /**
     * One result for each of the drill's goals. Each size gets a new cluster, alone on the machine.
     */
    public List<Result> run(Drill drill) {
        Map<String, List<List<Duration>>> turnsBySize = new LinkedHashMap<>();
        for (int fullSize : drill.sizes()) {
            int size = (int) (fullSize * scale);
            String title = size + " " + drill.sizeUnit();
            turnsBySize.put(title, turns(drill, size, drill.name() + ", " + title));
        }
        List<Result> results = new ArrayList<>();
        for (Drill.Goal goal : drill.goals()) {
            List<Heat> heats = new ArrayList<>();
            turnsBySize.forEach(
                    (title, turns) ->
                            heats.add(
                                    Heat.against(
                                            goal.target(),
                                            title,
                                            oursDurable.name(),
                                            turns.stream()
                                                    .map(times -> times.get(results.size()))
                                                    .toList())));
            results.add(Result.of(goal.name(), Unit.SECONDS, heats));
        }
        return results;
    }

    /** The ends of the running servers' logs, to explain a failure. */
    public String logTails() {
        return everyone.stream().map(c -> c.servers().logTails()).collect(Collectors.joining());
    }

    /** Kills all servers. The next workload, if any, starts new ones. */
    @Override
    public void close() {
        everyone.forEach(contender -> contender.servers().stop());
    }

    private List<Contender<?>> field(Workload workload) {
        if (workload.baseline().isPresent() || theirs.isEmpty()) {
            return List.of(workload.isSecured() ? oursSecured : ours);
        }
        return workload.waitsForWrites()
                ? List.of(ours, oursDurable, theirs.get())
                : List.of(ours, theirs.get());
    }

    private List<List<Duration>> turns(Drill drill, int size, String title) {
        close();
        progress.accept(title + ": starting servers");
        oursDurable.serve(drill.aim());
        progress.accept(title + ": preparing");
        List<List<Duration>> turns = new ArrayList<>();
        try (Drill.Trial trial = drill.prepare(oursDurable, size)) {
            for (int round = 1; round <= rounds; round++) {
                comeToRest();
                List<Duration> times = trial.run();
                turns.add(times);
                progress.accept(
                        "%s, round %d: %s ms"
                                .formatted(
                                        title,
                                        round,
                                        times.stream().map(Duration::toMillis).toList()));
            }
        }
        return turns;
    }

    private List<Heat> heats(Workload workload, DataSet data, List<Contender<?>> field) {
        List<String> notes = new ArrayList<>();
        List<Lane> lanes = new ArrayList<>();
        field.forEach(c -> lanes.add(new Lane(workload, data, c, c.name(), notes)));
        workload.baseline()
                .ifPresent(other -> lanes.add(new Lane(other, data, ours, other.name(), notes)));
        // Moves the rows that were just made out of the young generation, before anyone is timed.
        System.gc();
        if (workload.warmUpShare() > 0) {
            lanes.forEach(Lane::warmUp);
        }
        for (int round = 1; round <= rounds; round++) {
            lanes.forEach(Lane::takeTimedTurn);
        }
        lanes.forEach(lane -> lane.trial.close());
        List<Heat> heats = new ArrayList<>();
        for (int lap = 0; lap < workload.resultNames().size(); lap++) {
            List<Score> scores = scores(lanes, lap);
            double ratio =
                    workload.unit()
                            .advantage(
                                    scores.get(0).median(), scores.get(scores.size() - 1).median());
            heats.add(new Heat(data.name(), ratio, scores, notes));
        }
        return heats;
    }

    private static List<Score> scores(List<Lane> lanes, int lap) {
        return lanes.stream().map(lane -> lane.score(lap)).toList();
    }

    /** Waits out compactions, snapshots, deletions and the JIT, and then writes dirty pages. */
    private void comeToRest() {
        Duration[] before = {totalCpu().minus(REST_WINDOW)};
        Patience.until(
                "the servers and this process to be idle",
                REST_WINDOW,
                () -> {
                    Duration used = totalCpu().minus(before[0]);
                    before[0] = before[0].plus(used);
                    return used.compareTo(REST_CPU) <= 0;
                });
        Machine.sync();
    }

    private Duration totalCpu() {
        return everyone.stream()
                .map(contender -> contender.servers().cpu())
                .reduce(Machine.cpu(ProcessHandle.current()), Duration::plus);
    }

    /** One contender's part in a heat. */
    private final class Lane {
        private final Workload workload;
        private final Contender<?> contender;
        private final String name;
        private final String title;
        private final List<String> notes;
        private final Trial trial;
        private final Optional<Trial> shorterTrial;

        /** For each round, its laps. */
        private final List<List<Turn>> timed = new ArrayList<>();

        private double peakMebibytes;

        Lane(
                Workload workload,
                DataSet data,
                Contender<?> contender,
                String name,
                List<String> notes) {
            this.name = name;
            this.workload = workload;
            this.contender = contender;
            this.notes = notes;
            title = data.name() + ", " + name;
            progress.accept(workload.name() + ", " + title + ": preparing");
            takeAim();
            trial = workload.prepare(contender, data);
            shorterTrial =
                    Optional.of(workload.warmUpShare())
                            .filter(share -> share > 0 && share < 1)
                            .map(share -> workload.prepare(contender, data.share(share)));
        }

        void warmUp() {
            List<Turn> turns = new ArrayList<>();
            long earliestEnd = System.nanoTime() + (long) (MIN_WARM_UP.toNanos() * scale);
            Runnable takeTurn =
                    () ->
                            turns.addAll(
                                    take(
                                            shorterTrial.orElse(trial),
                                            "warm-up " + (turns.size() + 1)));
            while (System.nanoTime() < earliestEnd) {
                takeTurn.run();
            }
            while (!Turn.areFlat(turns, workload.unit())) {
                if (turns.size() >= MAX_WARM_UP_TURNS) {
                    notes.add(contender.name() + " was still improving when its warm-up ended.");
                    break;
                }
                takeTurn.run();
            }
            shorterTrial.ifPresent(Trial::close);
        }

        void takeTimedTurn() {
            String label = "round " + (timed.size() + 1);
            List<Turn> laps = take(trial, label);
            for (int retakes = 0; wasDisturbed(laps) && retakes < MAX_RETAKES; retakes++) {
                laps = take(trial, label + " again, as an idle server was busy");
            }
            if (wasDisturbed(laps)) {
                notes.add(
                        "An idle server was busy during " + contender.name() + "'s " + label + ".");
            }
            timed.add(laps);
            peakMebibytes =
                    Math.max(peakMebibytes, contender.servers().footprint().peakMebibytes());
        }

        Score score(int lap) {
            return Score.of(
                    name, timed.stream().map(laps -> laps.get(lap)).toList(), peakMebibytes);
        }

        /** A workload and its baseline share a contender, and may want different tables of it. */
        private void takeAim() {
            if (contender.servers().areRunning()) {
                contender.serve(workload.aim());
            }
        }

        private static boolean wasDisturbed(List<Turn> laps) {
            return laps.stream().anyMatch(Turn::wasDisturbed);
        }

        private List<Turn> take(Trial taken, String label) {
            List<Servers> idle =
                    everyone.stream()
                            .filter(other -> !other.equals(contender))
                            .map(Contender::servers)
                            .toList();
            takeAim();
            Stopwatch stopwatch = new Stopwatch(contender.servers(), idle);
            comeToRest();
            double figure = taken.run(stopwatch);
            List<Turn> laps = new ArrayList<>();
            for (Stopwatch.Reading lap : stopwatch.laps()) {
                boolean isLast = laps.size() == stopwatch.laps().size() - 1;
                Turn turn = new Turn(isLast ? figure : lap.wall(), lap);
                progress.accept(
                        String.format(
                                Locale.ROOT,
                                "%s, %s, %s: %s %s in %.2f s",
                                workload.resultNames().get(laps.size()),
                                title,
                                label,
                                Report.figure(turn.figure()),
                                workload.unit().label(),
                                lap.wall()));
                laps.add(turn);
            }
            return laps;
        }
    }
}
