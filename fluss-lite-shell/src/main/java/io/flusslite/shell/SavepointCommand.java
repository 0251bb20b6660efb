package io.flusslite.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusslite.client.ClientOptions;
import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.Wire;
import io.flusslite.flink.savepoint.ReportText;
import io.flusslite.flink.savepoint.Savepoint;
import io.flusslite.flink.savepoint.SavepointReport;
import io.flusslite.flink.savepoint.Savepoints;
import io.flusslite.flink.savepoint.Verdict;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.BiFunction;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.plugin.PluginUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * {@code fluss-lite savepoint}. It starts no Flink cluster, and only reads the savepoint's files.
 */
@Command(
        name = "savepoint",
        description = "Check whether a savepoint will restore, or pin it.",
        footer = {SavepointCommand.CHECK_EXAMPLE, SavepointCommand.PIN_EXAMPLE},
        subcommands = {SavepointCommand.Check.class, SavepointCommand.Pin.class})
final class SavepointCommand {
    static final String CHECK_EXAMPLE =
            "  fluss-lite savepoint check savepoints/savepoint-4f2a1c-9be0";
    static final String PIN_EXAMPLE =
            "  fluss-lite savepoint pin savepoints/savepoint-4f2a1c-9be0 --for 30d";

    /** As for any other failure, so that nothing unforeseen reads as a verdict. */
    private static final int COULD_NOT_TELL = 1;

    /** For every command, 3 says that it ran and that the answer is no. */
    private static final int CANNOT = 3;

    private static final String TIMEOUT = "30s";

    private SavepointCommand() {}

    @Command(
            name = "check",
            description =
                    "Say for each fluss-lite source and bucket whether it restores, and until when.",
            footer = CHECK_EXAMPLE,
            exitCodeList = {
                "0:It restores, as it is or by re-basing.",
                "1:Could not tell.",
                "2:Wrong usage.",
                "3:It cannot restore."
            })
    static final class Check implements Callable<Integer> {
        @Mixin Inquiry inquiry = new Inquiry();

        @Override
        public Integer call() {
            return inquiry.run(Savepoints::check);
        }
    }

    @Command(
            name = "pin",
            description = "Hold the snapshots and log that a savepoint needs, as a lease.",
            footer = PIN_EXAMPLE,
            exitCodeList = {
                "0:It is pinned.",
                "1:The pin was refused, or has failed.",
                "2:Wrong usage.",
                "3:It cannot restore, and is not pinned."
            })
    static final class Pin implements Callable<Integer> {
        @Mixin Inquiry inquiry = new Inquiry();

        @Option(
                names = "--for",
                required = true,
                paramLabel = "DURATION",
                description = "How long from now, such as 12h or 30d.")
        String duration = "";

        @Override
        public Integer call() {
            return inquiry.run(
                    (savepoints, savepoint) -> {
                        SavepointReport report =
                                savepoints.pin(savepoint, Savepoints.parseDuration(duration));
                        if (report.pin().isEmpty()) {
                            say("The savepoint cannot restore, so it was not pinned.");
                        }
                        return report;
                    });
        }
    }

    /** What {@code --json} prints where there is no report. Its verdict is CANNOT or UNKNOWN. */
    record NoReport(Outcome finding, String error) {
        record Outcome(String verdict) {}
    }

    /** What both commands take and print. */
    static final class Inquiry {
        @Parameters(
                paramLabel = "PATH",
                description =
                        "A savepoint or retained checkpoint: its folder or its _metadata, as a path or URI.")
        String path = "";

        @Option(
                names = "--bootstrap",
                paramLabel = "HOST:PORT",
                defaultValue = "${env:FLUSS_LITE_BOOTSTRAP:-127.0.0.1:" + Wire.DEFAULT_PORT + "}",
                description =
                        "The server, or any nodes of the cluster, with commas. Default: $FLUSS_LITE_BOOTSTRAP, or else 127.0.0.1:"
                                + Wire.DEFAULT_PORT)
        String bootstrap = "";

        @Option(names = "--all", description = "List every bucket, not the first few of each kind.")
        boolean all;

        @Option(names = "--json", description = "Print JSON, with every bucket.")
        boolean json;

        @Mixin Login login = new Login();

        int run(BiFunction<Savepoints, Savepoint, SavepointReport> action) {
            Savepoint savepoint;
            try {
                loadFileSystems();
                savepoint = Savepoint.read(path);
            } catch (FlussLiteException e) {
                return fail(e, e.code() == ErrorCode.CORRUPT ? CANNOT : COULD_NOT_TELL);
            }
            try (FlussLiteClient client = connect()) {
                SavepointReport report = action.apply(new Savepoints(client), savepoint);
                if (json) {
                    printJson(report);
                } else {
                    print(all ? ReportText.full(report) : ReportText.brief(report));
                }
                return report.restores() ? 0 : CANNOT;
            } catch (FlussLiteException e) {
                return fail(e, COULD_NOT_TELL);
            }
        }

        private FlussLiteClient connect() {
            Map<String, String> options = login.options(bootstrap);
            options.put(ClientOptions.REQUEST_TIMEOUT.key(), TIMEOUT);
            options.put(ClientOptions.RETRY_TIMEOUT.key(), TIMEOUT);
            return FlussLiteClient.connect(options);
        }

        private int fail(FlussLiteException failure, int status) {
            String message = failure.inCommandLineTerms();
            say(message);
            if (json) {
                printJson(
                        new NoReport(
                                new NoReport.Outcome(
                                        status == CANNOT ? Verdict.CANNOT.name() : "UNKNOWN"),
                                message));
            }
            return status;
        }
    }

    /** With a Flink installation's plugins and credentials, if the environment names them. */
    private static void loadFileSystems() {
        if (System.getenv("FLINK_PLUGINS_DIR") != null) {
            Configuration flink = GlobalConfiguration.loadConfiguration();
            FileSystem.initialize(flink, PluginUtils.createPluginManagerFromRootFolder(flink));
        }
    }

    private static void printJson(Record value) {
        print(new String(Json.write(value), UTF_8));
    }

    /** UTF-8 in any locale. */
    private static void print(String result) {
        System.out.writeBytes((result + "\n").getBytes(UTF_8));
        System.out.flush();
    }

    private static void say(String message) {
        System.err.writeBytes(
                ("fluss-lite: " + ReportText.printable(message) + "\n").getBytes(UTF_8));
    }
}
