package io.flusslite.bench.process;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The processes of one contender and the folder that they write to. */
public final class Servers {
    /** For each server's JVM, whoever's it is: the same heap, and its litter in its own folder. */
    public static final List<String> JVM_OPTIONS = List.of("-Xmx2g", "-Djava.io.tmpdir=.");

    /** What the running servers were started with, and where clients reach them. */
    private record Running(Map<String, String> options, String address) {}

    private final Path folder;
    private final List<Child> children = new ArrayList<>();
    private @Nullable Running running;

    /** Servers in a folder that is made when the first of them starts. */
    public Servers(Path folder) {
        this.folder = folder;
    }

    /**
     * Keeps the servers if they run with these options, so that they stay warm, and otherwise
     * replaces them.
     *
     * @param starter calls {@link #start} for each process, and gives the address for clients
     */
    public void runWith(Map<String, String> options, Supplier<String> starter) {
        if (running == null || !running.options.equals(options)) {
            stop();
            running = new Running(options, starter.get());
        }
    }

    public boolean areRunning() {
        return running != null;
    }

    public String address() {
        return requireNonNull(running, "No server is running").address;
    }

    /** A folder of these servers' own, made if it is missing. */
    public Path subfolder(String name) {
        try {
            return Files.createDirectories(folder.resolve(name));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The folder under which tables are stored. */
    public Path storage() {
        return subfolder("storage");
    }

    public Child start(String name, ProcessBuilder command) {
        command.directory(subfolder("tmp").toFile());
        Child child = new Child(name, command, subfolder("logs").resolve(name + ".log"));
        children.add(child);
        return child;
    }

    public Child child(String name) {
        return children.stream().filter(child -> child.name().equals(name)).findAny().orElseThrow();
    }

    /** The CPU time that the running servers have used since they started. */
    public Duration cpu() {
        return children.stream().map(Child::cpu).reduce(Duration.ZERO, Duration::plus);
    }

    /** What the running servers hold together. */
    public Footprint footprint() {
        return children.stream().map(Child::footprint).reduce(Footprint.NONE, Footprint::plus);
    }

    public String logTails() {
        return children.stream().map(Child::logTail).collect(Collectors.joining());
    }

    /** Kills the servers and deletes their files. */
    public void stop() {
        running = null;
        children.forEach(Child::kill);
        children.clear();
        Machine.deleteTree(folder);
    }
}
