package io.flusslite.bench.process;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A server process whose output goes to a file. */
public final class Child {
    private static final int LOG_TAIL_LINES = 15;

    private final String name;
    private final Path log;
    private final Process process;

    public Child(String name, ProcessBuilder command, Path log) {
        this.name = name;
        this.log = log;
        try {
            process = command.redirectErrorStream(true).redirectOutput(log.toFile()).start();
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot start " + name, e);
        }
    }

    public ProcessHandle handle() {
        return process.toHandle();
    }

    /** Waits until the process accepts connections on a loopback port. */
    public void awaitPort(int port) {
        Patience.until(
                name + " to listen on port " + port,
                () -> {
                    if (!process.isAlive()) {
                        throw new IllegalStateException(
                                name + " ended with status " + process.exitValue() + ".");
                    }
                    return Machine.isListening(port);
                });
    }

    /** The last lines that the process wrote, under its name. */
    public String logTail() {
        try {
            List<String> lines = Files.readAllLines(log, StandardCharsets.ISO_8859_1);
            int from = Math.max(0, lines.size() - LOG_TAIL_LINES);
            return "The log of %s ends:\n%s\n"
                    .formatted(name, String.join("\n", lines.subList(from, lines.size())));
        } catch (IOException e) {
            return "The log of %s cannot be read: %s\n".formatted(name, e);
        }
    }

    public void kill() {
        Patience.join(process.destroyForcibly().onExit());
    }
}
