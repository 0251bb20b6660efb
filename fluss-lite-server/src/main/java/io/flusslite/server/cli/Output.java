package io.flusslite.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/**
 * The mixin through which a command prints. Results go to standard output, as text or with {@code
 * --json} as a line of JSON each, and all else goes to standard error. It is UTF-8 in any locale,
 * and no character of it steers a terminal.
 */
final class Output {
    /** Nobody reads the output any more, as after {@code | head}. The command ends quietly. */
    static final class ClosedPipe extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    @CommandLine.Spec(CommandLine.Spec.Target.MIXEE)
    private CommandLine.Model.@Nullable CommandSpec spec;

    @CommandLine.Option(names = "--json", description = "Print JSON.")
    private boolean json;

    boolean isJson() {
        return json;
    }

    /** Prints a result in the form that was asked for. */
    void print(Object result, Supplier<String> text) {
        println(json ? new String(Json.write(result), UTF_8) : text.get());
    }

    /** Prints part of a result that is already in the form that was asked for. */
    void println(String lines) {
        write(streams(), (json ? Printable.json(lines) : Printable.lines(lines)) + "\n");
    }

    static void write(Streams streams, String text) {
        try {
            streams.out().write(text.getBytes(UTF_8));
        } catch (IOException e) {
            throw writeFailed(e);
        }
    }

    /** Prints a line that is the result in text form, and only a remark beside JSON. */
    void tell(String line) {
        if (json) {
            note("%s", line);
        } else {
            println(line);
        }
    }

    /** Ends what {@link #tell} has told, for a script. */
    void printIfJson(Object result) {
        if (json) {
            println(new String(Json.write(result), UTF_8));
        }
    }

    /** Prints a remark or a warning to standard error. */
    void note(String template, Object... arguments) {
        streams().err().println(Printable.lines(String.format(Locale.ROOT, template, arguments)));
    }

    /** Asks before something that cannot be undone. A script has to say {@code --yes} instead. */
    boolean confirm(String question) throws IOException {
        Streams streams = streams();
        if (!streams.isTerminal(Streams.Name.IN) || !streams.isTerminal(Streams.Name.ERR)) {
            throw wrongUsage("There is no terminal to ask \"%s\" Add --yes.", question);
        }
        streams.err().print(Printable.line(question) + " [y/N] ");
        streams.err().flush();
        String answer = new BufferedReader(new InputStreamReader(streams.in(), UTF_8)).readLine();
        return answer != null && answer.strip().matches("(?i)y|yes");
    }

    /** For arguments that parse but do not go together. The exit status is 2. */
    CommandLine.ParameterException wrongUsage(String template, Object... arguments) {
        return new CommandLine.ParameterException(
                requireNonNull(spec).commandLine(),
                String.format(Locale.ROOT, template, arguments));
    }

    Streams streams() {
        return Main.streams(requireNonNull(spec));
    }

    /** What to throw when a write to {@link Streams#out} has failed. */
    static RuntimeException writeFailed(IOException failure) {
        return isClosedPipe(failure)
                ? new ClosedPipe()
                : FlussLiteException.of(
                        ErrorCode.STORAGE,
                        "Cannot write to standard output (%s), so it is incomplete.",
                        failure.getMessage());
    }

    /**
     * The JDK gives only the system's words, in the user's language. A pipe of our own shows them.
     */
    private static boolean isClosedPipe(IOException failure) {
        try {
            Pipe pipe = Pipe.open();
            pipe.source().close();
            try (Pipe.SinkChannel sink = pipe.sink()) {
                sink.write(ByteBuffer.allocate(1));
            }
            return false;
        } catch (IOException closed) {
            return Objects.equals(closed.getMessage(), failure.getMessage());
        }
    }
}
