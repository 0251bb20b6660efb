package io.flusslite.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.flusslite.bench.contender.Credentials;
import io.flusslite.bench.contender.Fluss;
import io.flusslite.bench.contender.FlussLite;
import io.flusslite.bench.contender.FlussTuning;
import io.flusslite.bench.data.DataSet;
import io.flusslite.bench.data.LineItems;
import io.flusslite.bench.data.RandomRows;
import io.flusslite.bench.process.Machine;
import io.flusslite.bench.process.Servers;
import io.flusslite.bench.race.Chart;
import io.flusslite.bench.race.Drill;
import io.flusslite.bench.race.Event;
import io.flusslite.bench.race.Race;
import io.flusslite.bench.race.Report;
import io.flusslite.bench.race.Result;
import io.flusslite.bench.race.Workload;
import io.flusslite.bench.workload.Append;
import io.flusslite.bench.workload.AppendReplicated;
import io.flusslite.bench.workload.Disk;
import io.flusslite.bench.workload.Failover;
import io.flusslite.bench.workload.Grown;
import io.flusslite.bench.workload.IdleMemory;
import io.flusslite.bench.workload.LargeTable;
import io.flusslite.bench.workload.Lookup;
import io.flusslite.bench.workload.LookupLatency;
import io.flusslite.bench.workload.OverTls;
import io.flusslite.bench.workload.RemoteScan;
import io.flusslite.bench.workload.Restart;
import io.flusslite.bench.workload.Restore;
import io.flusslite.bench.workload.Scan;
import io.flusslite.bench.workload.ScanOneColumn;
import io.flusslite.bench.workload.Soak;
import io.flusslite.bench.workload.SqlCopy;
import io.flusslite.bench.workload.SqlLog;
import io.flusslite.bench.workload.SqlSnapshot;
import io.flusslite.bench.workload.Start;
import io.flusslite.bench.workload.Takeover;
import io.flusslite.bench.workload.Upsert;
import io.flusslite.bench.workload.VisibleLatency;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** Picks the workloads, races them and reports. The script tells it where everything is. */
@Command(
        name = "benchmarks/run",
        description = "Races fluss-lite against Apache Fluss on this machine.",
        sortOptions = false)
public final class Main implements Callable<Integer> {
    /**
     * What runs unless told otherwise, in an order that restarts the servers as seldom as it can.
     */
    private static final List<Event> RACE =
            List.of(
                    new Append(),
                    new Upsert(),
                    new Disk(),
                    new Scan(),
                    new ScanOneColumn(),
                    new Lookup(),
                    new LookupLatency(),
                    new VisibleLatency(),
                    new SqlLog(),
                    SqlCopy.atLeastOnce(),
                    new SqlSnapshot(),
                    new Restore(),
                    new Start(),
                    new IdleMemory(),
                    new Restart(),
                    new RemoteScan());

    private static final List<Event> ON_REQUEST =
            List.of(
                    Grown.inRows(new Append()),
                    Grown.inRows(new Scan()),
                    Grown.inBuckets(new Append()),
                    Grown.inBuckets(new Scan()),
                    new LargeTable(),
                    new OverTls(new Append()),
                    new OverTls(new Scan()),
                    SqlCopy.exactlyOnce(),
                    new AppendReplicated(),
                    new Failover(),
                    new Takeover());

    private static final List<Event> WORKLOADS =
            Stream.concat(RACE.stream(), ON_REQUEST.stream()).toList();

    private static final Path CHECKOUT = Path.of(System.getProperty("bench.checkout"));
    private static final Path LAUNCHER = CHECKOUT.resolve("bin/fluss-lite");
    private static final Path SCRATCH = Path.of(System.getProperty("bench.scratch"));
    private static final int MIN_ROUNDS = 3;
    private static final double MIN_SCALE = 0.001;

    @Option(
            names = "--only",
            paramLabel = "REGEX",
            description =
                    "Runs the workloads whose name contains a match. Default: the 17 of the race.")
    private @Nullable Pattern only;

    @Option(
            names = "--alone",
            description = "Leaves Fluss out, as for profiling. There is then no ratio to it.")
    private boolean alone;

    @Option(
            names = "--soak",
            paramLabel = "MINUTES",
            description = "In place of a race, runs a mixed load for so long and looks for drift.")
    private @Nullable Integer soakMinutes;

    @Option(names = "--json", paramLabel = "FILE", description = "Also writes the results as JSON.")
    private @Nullable Path json;

    @Option(names = "--chart", paramLabel = "FILE", description = "Also draws the ratios as SVG.")
    private @Nullable Path chart;

    @Option(
            names = "--scale",
            paramLabel = "F",
            description = "Uses this fraction of the rows, from 0.001 to 1, for a quick try.")
    private double scale = 1;

    @Option(
            names = "--rounds",
            paramLabel = "N",
            description = "Timed turns for each system: 3, which is the default, or more.")
    private int rounds = MIN_ROUNDS;

    @Option(
            names = "--fluss",
            paramLabel = "KEY=VALUE",
            description = "Tries a server, client or table setting on Fluss. May be repeated.")
    private Map<String, String> flussOverrides = new TreeMap<>();

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this help.")
    boolean help;

    private final long startNanos = System.nanoTime();

    public static void main(String[] arguments) {
        Machine.endWithParent(SCRATCH);
        System.exit(new CommandLine(new Main()).execute(arguments));
    }

    @Override
    public Integer call() throws IOException {
        if (soakMinutes != null) {
            return soak(soakMinutes);
        }
        List<Event> workloads = WORKLOADS.stream().filter(w -> !chosen(w).isEmpty()).toList();
        require(
                !workloads.isEmpty(),
                "--only matches none of "
                        + WORKLOADS.stream().flatMap(w -> w.resultNames().stream()).toList()
                        + ".");
        require(scale >= MIN_SCALE && scale <= 1, "--scale must be from 0.001 to 1.");
        require(rounds >= MIN_ROUNDS, "--rounds must be at least " + MIN_ROUNDS + ".");
        require(json == null || canWrite(json), "--json: cannot write " + json + ".");
        require(chart == null || canWrite(chart), "--chart: cannot write " + chart + ".");
        FlussTuning tuning = new FlussTuning(flussOverrides);
        require(
                tuning.unknownKeys().isEmpty(),
                "--fluss: Fluss has no " + tuning.unknownKeys() + ".");

        Report report = race(workloads, tuning);
        System.out.println(report.text());

        return report.failed().isEmpty() ? 0 : 1;
    }

    private int soak(int minutes) {
        require(
                minutes >= Soak.MIN_MINUTES,
                "--soak needs at least " + Soak.MIN_MINUTES + " minutes.");
        FlussLite server = new FlussLite("fluss-lite", LAUNCHER, servers("soak"), Map.of());
        try {
            return new Soak(server, System.out::println).run(minutes) ? 0 : 1;
        } finally {
            server.servers().stop();
        }
    }

    private Report race(List<Event> workloads, FlussTuning tuning) throws IOException {
        List<DataSet> dataSets =
                workloads.stream().anyMatch(Workload.class::isInstance) ? makeRows() : List.of();
        List<Result> results = new ArrayList<>();
        List<String> failed = new ArrayList<>();
        try (Race race = newRace(tuning)) {
            for (Event workload : workloads) {
                try {
                    List<Result> all =
                            workload instanceof Drill drill
                                    ? race.run(drill)
                                    : race.run((Workload) workload, dataSets);
                    all.stream()
                            .filter(result -> chosen(workload).contains(result.name()))
                            .forEach(results::add);
                } catch (RuntimeException e) {
                    StringWriter trace = new StringWriter();
                    e.printStackTrace(new PrintWriter(trace));
                    progress(workload.name() + " failed: " + trace + race.logTails());
                    failed.addAll(chosen(workload));
                    race.close();
                }
                save(report(results, failed)); // A run that is interrupted keeps what it has.
            }
        }
        return report(results, failed);
    }

    private void save(Report report) throws IOException {
        if (json != null) {
            new ObjectMapper().writerWithDefaultPrettyPrinter().writeValue(json.toFile(), report);
        }
        if (chart != null) {
            Files.writeString(chart, Chart.svg(report.results()));
        }
    }

    private Report report(List<Result> results, List<String> failed) {
        return new Report(
                Report.VERSION,
                scale,
                rounds,
                Runtime.getRuntime().availableProcessors(),
                System.getProperty("java.version"),
                flussOverrides,
                results,
                failed);
    }

    private List<DataSet> makeRows() {
        progress("making the rows");
        int rows = (int) (DataSet.FULL_ROWS * scale);
        return List.of(RandomRows.generate(rows), LineItems.generate(rows));
    }

    private List<String> chosen(Event workload) {
        return workload.resultNames().stream()
                .filter(name -> only == null ? RACE.contains(workload) : only.matcher(name).find())
                .toList();
    }

    private Race newRace(FlussTuning tuning) {

        return new Race(
                new FlussLite(
                        "fluss-lite", LAUNCHER, servers("os"), Map.of("log.durability", "os")),
                new FlussLite("fluss-lite, fsync", LAUNCHER, servers("fsync"), Map.of()),
                new FlussLite(
                        "fluss-lite, TLS",
                        LAUNCHER,
                        servers("tls"),
                        Map.of("log.durability", "os"),
                        Optional.of(new Credentials(SCRATCH.resolve("credentials")))),
                Optional.of(
                                new Fluss(
                                        CHECKOUT.resolve("benchmarks/target/fluss-servers"),
                                        servers("fluss"),
                                        tuning))
                        .filter(fluss -> !alone),
                rounds,
                scale,
                this::progress);
    }

    private Servers servers(String folder) {
        return new Servers(SCRATCH.resolve("servers").resolve(folder));
    }

    private void progress(String message) {
        Duration since = Duration.ofNanos(System.nanoTime() - startNanos);
        System.err.printf("%2d:%02d %s%n", since.toMinutes(), since.toSecondsPart(), message);
    }

    private void require(boolean condition, String message) {
        if (!condition) {
            throw new ParameterException(new CommandLine(this), message);
        }
    }

    private static boolean canWrite(Path file) {
        Path existing = Files.exists(file) ? file : file.toAbsolutePath().getParent();
        return existing != null && Files.isWritable(existing) && !Files.isDirectory(file);
    }
}
