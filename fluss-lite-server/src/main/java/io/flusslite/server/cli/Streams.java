package io.flusslite.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusslite.client.PasswordPrompt;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a command reads and prints to: the process's own streams, or a test's.
 *
 * @param out unbuffered. Unlike {@code System.out}, it throws when a write fails.
 * @param terminals the streams that a person types into or looks at
 */
record Streams(
        InputStream in,
        OutputStream out,
        PrintStream err,
        Set<Name> terminals,
        Map<String, String> environment,
        PasswordPrompt prompt) {
    enum Name {
        IN,
        OUT,
        ERR
    }

    /** Java cannot tell which streams are terminals, so the launcher says it, as in "IN,ERR". */
    static Streams standard() {
        List<String> named = List.of(System.getProperty("fluss-lite.terminals", "").split(","));
        return new Streams(
                System.in,
                new FileOutputStream(FileDescriptor.out),
                new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8),
                Stream.of(Name.values())
                        .filter(name -> named.contains(name.name()))
                        .collect(Collectors.toSet()),
                System.getenv(),
                PasswordPrompt::onTerminal);
    }

    Streams withoutTerminals() {
        return new Streams(in, out, err, Set.of(), environment, prompt);
    }

    boolean isTerminal(Name stream) {
        return terminals.contains(stream);
    }
}
