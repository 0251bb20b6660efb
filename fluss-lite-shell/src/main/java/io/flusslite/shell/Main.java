package io.flusslite.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusslite.testkit.flink.Failures;
import java.io.PrintWriter;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The entry point of the commands that need Flink. */
@Command(name = "fluss-lite")
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        // The log takes over System.err later. This stream stays the user's.
        PrintWriter messages = new PrintWriter(System.err, true, UTF_8);
        int status =
                new CommandLine(new Main())
                        .addSubcommand(new SqlCommand(messages))
                        .addSubcommand(new DrillCommand(messages))
                        .addSubcommand(new SavepointCommand())
                        .setErr(messages)
                        .setExpandAtFiles(false)
                        .setExecutionExceptionHandler(
                                (failure, command, parsed) -> {
                                    messages.println("fluss-lite: " + Failures.describe(failure));
                                    return 1;
                                })
                        .execute(args);
        System.exit(status);
    }
}
