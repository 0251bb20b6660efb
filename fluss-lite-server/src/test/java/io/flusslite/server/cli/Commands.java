package io.flusslite.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Runs a command line in this JVM. */
final class Commands {
    record Result(int status, String out, String err) {}

    private Commands() {}

    /** Checks the exit status, and returns all that was printed. */
    static String run(int status, List<String> command, List<String> arguments) {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        String[] line = Stream.concat(command.stream(), arguments.stream()).toArray(String[]::new);
        assertThat(Main.run(streams(InputStream.nullInputStream(), output, output), line))
                .as(() -> output.toString(UTF_8))
                .isEqualTo(status);
        return output.toString(UTF_8).strip();
    }

    /** Keeps the two outputs apart. */
    static Result run(InputStream in, List<String> line, Streams.Name... terminals) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        int status = Main.run(streams(in, out, err, terminals), line.toArray(String[]::new));
        return new Result(status, out.toString(UTF_8), err.toString(UTF_8));
    }

    static Streams streams(
            InputStream in, OutputStream out, OutputStream err, Streams.Name... terminals) {
        return new Streams(
                in,
                out,
                new PrintStream(err, true, UTF_8),
                Set.of(terminals),
                Map.of(),
                question -> Optional.empty());
    }
}
