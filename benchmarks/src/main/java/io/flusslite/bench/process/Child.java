package io.flusslite.bench.process;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;

/** A server process whose output goes to a file. */
public final class Child {
    private static final int LOG_TAIL_LINES = 15;

    /** A JVM that runs its shutdown hooks for SIGTERM ends with 143, unless it says otherwise. */
    private static final Set<Integer> CLEAN_EXITS = Set.of(0, 143);

    private static final Duration EXIT_POLL = Duration.ofMillis(2);

    private final String name;
    private final Path log;
    private final ProcessBuilder command;
    private Process process;
    private boolean terminated;
    private OptionalInt port = OptionalInt.empty();

    /** The CPU time of the runs that have ended. */
    private Duration pastCpu = Duration.ZERO;

    public Child(String name, ProcessBuilder command, Path log) {
        this.name = name;
        this.log = log;
        this.command =
                command.redirectErrorStream(true)
                        .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
        process = launch(name, command);
    }

    public String name() {
        return name;
    }

    /** The CPU time of all its runs. */
    public Duration cpu() {
        return terminated ? pastCpu : pastCpu.plus(Machine.cpu(process.toHandle()));
    }

    Footprint footprint() {
        return terminated ? Footprint.NONE : Footprint.of(process.pid());
    }

    public void collectGarbage() {
        Machine.collectGarbage(process.pid());
    }

    /** Sends SIGTERM and waits for a clean exit. */
    public void terminate() {
        // An ended process tells no CPU time, so the last reading before the end stands for it.
        Duration[] used = {Machine.cpu(process.toHandle())};
        process.destroy();
        Patience.until(
                name + " to stop",
                EXIT_POLL,
                () -> {
                    process.info().totalCpuDuration().ifPresent(cpu -> used[0] = cpu);
                    return !process.isAlive();
                });
        pastCpu = pastCpu.plus(used[0]);
        terminated = true;
        if (!CLEAN_EXITS.contains(process.exitValue())) {
            throw ended();
        }
    }

    /** Runs the same command again, after it has ended, and waits for the same port. */
    public void relaunch() {
        process = launch(name, command);
        terminated = false;
        port.ifPresent(this::awaitPort);
    }

    /** Waits until the process accepts connections on a loopback port. */
    public void awaitPort(int port) {
        this.port = OptionalInt.of(port);
        Patience.until(
                name + " to listen on port " + port,
                () -> {
                    if (!process.isAlive()) {
                        throw ended();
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

    /** Sends SIGKILL and waits for the end. */
    public void kill() {
        if (!terminated) {
            pastCpu = pastCpu.plus(process.info().totalCpuDuration().orElse(Duration.ZERO));
        }
        terminated = true;
        Patience.join(process.destroyForcibly().onExit());
    }

    private IllegalStateException ended() {
        return new IllegalStateException(name + " ended with status " + process.exitValue() + ".");
    }

    private static Process launch(String name, ProcessBuilder command) {
        try {
            return command.start();
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot start " + name, e);
        }
    }
}
