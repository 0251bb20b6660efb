package io.flusslite.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.shell.script.DrillScript;
import io.flusslite.shell.script.Passwords;
import io.flusslite.shell.script.Script;
import io.flusslite.testkit.ServerProcess;
import io.flusslite.testkit.drill.Disturbance;
import io.flusslite.testkit.drill.DrillReport;
import io.flusslite.testkit.drill.RestoreDrill;
import io.flusslite.testkit.flink.LocalFlink;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

/** {@code fluss-lite drill}. The table goes to standard output, and progress to the messages. */
@Command(
        name = "drill",
        description = {
            "Show whether a SQL job restores. It runs the job undisturbed, and then under each disturbance, on a server and a Flink of its own, and compares the final results."
        },
        footer = "  fluss-lite drill examples/drill.sql",
        exitCodeList = {"0:All passed.", "1:One did not, or the drill failed.", "2:Wrong usage."})
final class DrillCommand implements Callable<Integer> {
    private final PrintWriter messages;
    private final Outcome outcome = new Outcome();

    @Parameters(
            paramLabel = "FILE.sql",
            description =
                    "Statements that create and fill tables, and last the streaming SELECT, INSERT or EXECUTE PLAN to drill.")
    Path file = Path.of("");

    @Option(
            names = "--upgrade-to",
            paramLabel = "FILE",
            order = 1,
            description =
                    "Also restore into this changed job: a file of SQL, or a compiled plan (.json).")
    @Nullable Path upgrade;

    @Option(
            names = "--seed",
            paramLabel = "N",
            order = 2,
            description = "Chooses at which rows the job is disturbed. By default 1.")
    long seed = 1;

    @Option(
            names = "--skip",
            paramLabel = "NAME",
            split = ",",
            order = 3,
            converter = Names.class,
            completionCandidates = Names.class,
            description = "Leave these out. Any of ${COMPLETION-CANDIDATES}.")
    List<Disturbance> skipped = new ArrayList<>();

    @Option(
            names = "--only",
            paramLabel = "NAME",
            split = ",",
            order = 4,
            converter = Names.class,
            description = "Leave all others out.")
    List<Disturbance> only = new ArrayList<>();

    /** The disturbances, as they are typed. */
    static final class Names implements ITypeConverter<Disturbance>, Iterable<String> {
        @Override
        public Disturbance convert(String text) {
            return Stream.of(Disturbance.values())
                    .filter(disturbance -> nameOf(disturbance).equalsIgnoreCase(text))
                    .findFirst()
                    .orElseThrow(
                            () ->
                                    new TypeConversionException(
                                            "'%s' is none of %s"
                                                    .formatted(text, String.join(", ", this))));
        }

        @Override
        public Iterator<String> iterator() {
            return Stream.of(Disturbance.values())
                    .filter(disturbance -> disturbance != Disturbance.UNDISTURBED)
                    .map(Names::nameOf)
                    .iterator();
        }

        private static String nameOf(Disturbance disturbance) {
            return disturbance.name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    DrillCommand(PrintWriter messages) {
        this.messages = messages;
    }

    @Override
    public Integer call() throws Exception {
        if (isPlan(file)) {
            throw FlussLiteException.invalid(
                    "A plan has no rows to run on. Give a file of SQL that creates and fills its tables, and ends with EXECUTE PLAN '%s';",
                    file);
        }
        DrillScript script = read(file);
        Optional<DrillScript> changed = Optional.ofNullable(upgrade).map(DrillCommand::read);
        outcome.listenToSignals();
        try (Workspace workspace = Workspace.open();
                ServerProcess server =
                        ServerProcess.builder()
                                .dataDir(workspace.scratch().resolve("data"))
                                .logFile(workspace.logs().resolve("server.log"))
                                .option("kv.snapshot.num-retained", "1")
                                .start();
                LocalFlink flink = LocalFlink.start()) {
            messages.println("Logs are in " + workspace.logs());
            return outcome.await(
                    () -> drill(script, changed, server, flink, workspace.passwords()));
        }
    }

    private int drill(
            DrillScript script,
            Optional<DrillScript> changed,
            ServerProcess server,
            LocalFlink flink,
            Passwords passwords) {
        try (DrillSession session = new DrillSession(flink, server.bootstrapServers(), passwords)) {
            session.prepare(script, script.preparation(), messages);
            RestoreDrill drill = RestoreDrill.on(server, flink, session.job(script));
            if (changed.isEmpty() || changed.get().preparation().isEmpty()) {
                changed.map(session::job).ifPresent(drill::upgradeTo);
                return report(drill);
            }
            // Its settings and temporary views may differ from the old job's.
            try (DrillSession own = new DrillSession(flink, server.bootstrapServers(), passwords)) {
                own.prepare(changed.get(), changed.get().preparationAfter(script), messages);
                return report(drill.upgradeTo(own.job(changed.get())));
            }
        }
    }

    private int report(RestoreDrill drill) {
        if (!only.isEmpty()) {
            drill.only(only.toArray(Disturbance[]::new));
        }
        messages.println();
        DrillReport report =
                drill.without(skipped.toArray(Disturbance[]::new))
                        .seed(seed)
                        .onProgress(new Progress())
                        .run();
        messages.println();
        new PrintWriter(System.out, true, UTF_8).println(report);
        return report.passed() ? 0 : 1;
    }

    private static DrillScript read(Path path) {

        return isPlan(path) ? DrillScript.ofPlan(path) : DrillScript.of(Script.read(path));
    }

    private static boolean isPlan(Path path) {
        return path.toString().toLowerCase(Locale.ROOT).endsWith(".json");
    }

    private final class Progress implements RestoreDrill.Progress {
        @Override
        public void onBegin(Disturbance disturbance, int number, int count) {
            if (!outcome.isKnown()) {
                messages.printf("[%d/%d] %s ... ", number, count, disturbance.title());
            }
        }

        /** After a signal everything fails, as the server and Flink are being stopped. */
        @Override
        public void onEnd(DrillReport.Result result) {
            if (outcome.isKnown()) {
                throw new CancellationException();
            }
            messages.println(result.summary());
        }
    }
}
