package io.flusslite.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.stream.Stream;

/** Runs a command line in this JVM. */
final class Commands {
    private Commands() {}

    /** Checks the exit status, and returns all that was printed. */
    static String run(int status, List<String> command, List<String> arguments) {
        StringWriter output = new StringWriter();
        PrintWriter printer = new PrintWriter(output, true);
        String[] line = Stream.concat(command.stream(), arguments.stream()).toArray(String[]::new);
        assertThat(Main.commandLine().setOut(printer).setErr(printer).execute(line))
                .as(output::toString)
                .isEqualTo(status);
        return output.toString().strip();
    }
}
