package io.flusslite.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One command of the server's jar in a child JVM, which can be launched again after it has ended.
 *
 * <p>The child stops when its standard input closes, which the operating system sees to however
 * this JVM ends. So it never outlives its parent.
 */
final class ChildJvm {
    private static final Pattern MESSAGE = Pattern.compile("(?m)^fluss-lite: ");
    private static final Duration STOP_LIMIT = Duration.ofSeconds(60);
    private static final int MESSAGE_LINES = 20;

    /**
     * A terminal sends Ctrl-C to children too. It is the parent's to decide what that means, and a
     * JVM goes on ignoring a signal that is ignored when it starts.
     */
    private static final String DEAF_TO_CTRL_C = "trap '' INT; exec \"$@\"";

    /**
     * A paused child cannot see its input close. So the pause is held by a shell, and ends with
     * that shell's input. On Linux, threads run on for a moment after the signal is sent.
     */
    private static final String PAUSE_UNTIL_INPUT_ENDS =
            """
            trap '' INT TERM HUP PIPE
            kill -s STOP $1 || exit
            while grep -qs '^State:.[RS]' /proc/$1/task/*/status; do :; done
            echo
            read line
            kill -s CONT $1
            """;

    /** How a child runs. */
    record Settings(List<String> jvmOptions, Duration startLimit) {
        static final Settings DEFAULT =
                new Settings(
                        List.of(
                                "-Xmx1g",
                                "-XX:+UseSerialGC",
                                "-XX:TieredStopAtLevel=1",
                                "-XX:-UsePerfData",
                                "-XX:+ExitOnOutOfMemoryError"),
                        Duration.ofMinutes(2));

        Settings withJvmOptions(List<String> flags) {
            return new Settings(List.copyOf(flags), startLimit);
        }

        Settings withStartLimit(Duration limit) {
            return new Settings(jvmOptions, limit);
        }
    }

    private final String name;
    private final Settings settings;
    private final Path temporary;
    private final Path logFile;
    private volatile @Nullable Process process;
    private @Nullable Process pause;

    /**
     * Starts nothing.
     *
     * @param name begins a sentence about the child
     * @param temporary a folder that is emptied at each launch
     */
    ChildJvm(String name, Settings settings, Path temporary, Path logFile) {
        this.name = name;
        this.settings = settings;
        this.temporary = temporary;
        this.logFile = logFile;
    }

    /** Returns the line by which the command says that it is ready, or throws with its reason. */
    synchronized MatchResult launch(List<String> arguments, Pattern ready) {
        long logStart = logFile.toFile().length();
        Process started;
        try {
            Folders.delete(temporary);
            Files.createDirectories(temporary);
            Files.createDirectories(requireNonNull(logFile.getParent()));
            started =
                    new ProcessBuilder(command(arguments))
                            .redirectError(ProcessBuilder.Redirect.appendTo(logFile.toFile()))
                            .start();
        } catch (IOException e) {
            throw FlussLiteException.from(e).during(name + " cannot be started");
        }
        process = started;
        String problem;
        try {
            return watch(started, ready)
                    .get(settings.startLimit().toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            awaitExit(started);
            problem = name + " did not start: " + requireNonNull(e.getCause()).getMessage();
        } catch (TimeoutException e) {
            problem =
                    "%s was not ready within %d ms. "
                            .formatted(name, settings.startLimit().toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            problem = name + " was still starting when its caller was interrupted. ";
        }
        kill();
        throw new FlussLiteException(
                ErrorCode.UNAVAILABLE, (problem + reason(logFrom(logStart))).strip());
    }

    ProcessHandle handle() {
        return requireNonNull(process).toHandle();
    }

    String log() {
        return logFrom(0);
    }

    synchronized void kill() {
        Process killed = requireNonNull(process).destroyForcibly();
        resume();
        awaitExit(killed);
    }

    synchronized int stop() {
        Process stopping = requireNonNull(process);
        stopping.toHandle().destroy(); // Process.destroy would close its standard input as well.
        resume();
        if (!awaitExit(stopping)) {
            kill();
            throw FlussLiteException.of(
                    ErrorCode.INTERNAL,
                    "%s did not stop within %d s of SIGTERM, and was killed. Its log ends:%n%s",
                    name,
                    STOP_LIMIT.toSeconds(),
                    lastLines(log()));
        }
        return stopping.exitValue();
    }

    synchronized void pause() {
        if (!handle().isAlive()) {
            throw FlussLiteException.invalid(
                    "%s cannot be paused, as it is not running. Restart it first.", name);
        }
        if (pause != null) {
            return;
        }
        try {
            Process shell =
                    new ProcessBuilder(
                                    "/bin/sh",
                                    "-c",
                                    PAUSE_UNTIL_INPUT_ENDS,
                                    "sh",
                                    "" + handle().pid())
                            .start();
            pause = shell;
            if (shell.getInputStream().read() < 0) {
                throw new IOException(
                        new String(shell.getErrorStream().readAllBytes(), UTF_8).strip());
            }
        } catch (IOException e) {
            resume();
            throw new FlussLiteException(
                    ErrorCode.UNAVAILABLE, name + " cannot be paused: " + e.getMessage(), e);
        }
    }

    synchronized void resume() {
        Process shell = pause;
        if (shell == null) {
            return;
        }
        pause = null;
        try {
            shell.getOutputStream().close();
        } catch (IOException e) {
            throw new FlussLiteException(
                    ErrorCode.UNAVAILABLE, name + " cannot be resumed: " + e.getMessage(), e);
        }
        awaitExit(shell);
    }

    private List<String> command(List<String> arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of("/bin/sh", "-c", DEAF_TO_CTRL_C, "sh"));
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        // RocksDB unpacks its library there, and a killed server cannot delete it.
        command.add("-Djava.io.tmpdir=" + temporary);
        command.addAll(settings.jvmOptions());
        command.addAll(List.of("-jar", ServerJar.locate().toString()));
        command.addAll(arguments);
        command.add("--stop-with-stdin");
        return command;
    }

    /** Reads standard output to its end, so that the child never blocks on it. */
    private static CompletableFuture<MatchResult> watch(Process process, Pattern readyLine) {
        CompletableFuture<MatchResult> ready = new CompletableFuture<>();
        Runnable read =
                () -> {
                    // A JVM that cannot start says why here, not on standard error.
                    StringBuilder said = new StringBuilder();
                    try (BufferedReader out = process.inputReader(UTF_8)) {
                        for (String line = out.readLine(); line != null; line = out.readLine()) {
                            Matcher match = readyLine.matcher(line);
                            if (match.find()) {
                                ready.complete(match.toMatchResult());
                            } else if (!ready.isDone()) {
                                said.append(line).append('\n');
                            }
                        }
                        throw new EOFException(said.toString());
                    } catch (IOException e) {
                        ready.completeExceptionally(e);
                    }
                };
        Thread reader = new Thread(read, "fluss-lite-server-output-" + process.pid());
        reader.setDaemon(true);
        reader.start();
        return ready;
    }

    /** Not cut short by an interrupt: a test that timed out must still clean up. */
    private static boolean awaitExit(Process process) {
        return process.onExit()
                .thenApply(exited -> true)
                .completeOnTimeout(false, STOP_LIMIT.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    private String logFrom(long position) {
        try (InputStream in = new FileInputStream(logFile.toFile())) {
            in.skipNBytes(position);
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw FlussLiteException.from(e).during("Cannot read " + logFile);
        }
    }

    /** The command's own message if it gave one, or else the end of its log. */
    private static String reason(String log) {
        Matcher message = MESSAGE.matcher(log);
        return lastLines(message.find() ? log.substring(message.end()) : log);
    }

    private static String lastLines(String text) {
        List<String> lines = text.lines().toList();
        return String.join(
                "\n", lines.subList(Math.max(0, lines.size() - MESSAGE_LINES), lines.size()));
    }
}
