package io.flusslite.bench.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/** Ports, CPU time and disk space. */
public final class Machine {
    public static final String LOOPBACK = "127.0.0.1";

    private static final int BYTES_PER_KIB = 1_024;

    /** Below the ports that outgoing connections get, so that none takes a stopped server's. */
    private static final int FIRST_PORT = 10_000;

    private static final int END_OF_PORTS = 30_000;

    private Machine() {}

    /** Distinct loopback ports that were free a moment ago. */
    public static List<Integer> freePorts(int count) {
        return new Random()
                .ints(FIRST_PORT, END_OF_PORTS)
                .distinct()
                .filter(Machine::isFree)
                .limit(count)
                .boxed()
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private static boolean isFree(int port) {
        try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return probe.isBound();
        } catch (IOException taken) {
            return false;
        }
    }

    /** User and system time of all threads, in the kernel's steps of 10 ms. */
    public static Duration cpu(ProcessHandle process) {
        return process.info()
                .totalCpuDuration()
                .orElseThrow(() -> new IllegalStateException("Process " + process + " has ended."));
    }

    /** Writes all dirty pages, so that the kernel does not do it during someone else's turn. */
    public static void sync() {
        output(List.of("sync"));
    }

    static void collectGarbage(long pid) {
        Path jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd");
        output(List.of(jcmd.toString(), Long.toString(pid), "GC.run"));
    }

    /** The files under a folder, in which a server may be deleting some meanwhile. */
    public static Set<Path> filesUnder(Path folder) {
        Set<Path> files = new TreeSet<>();
        File[] entries = folder.toFile().listFiles();
        for (File entry : entries == null ? new File[0] : entries) {
            files.addAll(entry.isFile() ? Set.of(entry.toPath()) : filesUnder(entry.toPath()));
        }
        return files;
    }

    /** The disk blocks that files take. Their lengths would count the holes in sparse ones. */
    public static long allocatedBytes(Set<Path> files) {
        long kib = 0;
        for (Path file : files) {
            String line = output(List.of("du", "-k", file.toString()));
            kib += Long.parseLong(line.substring(0, line.indexOf('\t')));
        }
        return kib * BYTES_PER_KIB;
    }

    /** Cleans up and halts if the script that would do so is itself killed outright. */
    public static void endWithParent(Path scratch) {
        ProcessHandle self = ProcessHandle.current();
        Optional<ProcessHandle> script = self.parent();
        Thread watch =
                new Thread(
                        () -> {
                            while (self.parent().equals(script)) {
                                LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
                            }
                            try {
                                self.descendants().forEach(ProcessHandle::destroyForcibly);
                                deleteTree(scratch);
                            } finally {
                                Runtime.getRuntime().halt(1);
                            }
                        },
                        "watch-parent");
        watch.setDaemon(true);
        watch.start();
    }

    /** Writes a certificate for the loopback address, and its key. */
    public static void selfSign(Path certificate, Path key) {
        String request =
                "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=fluss-lite -addext subjectAltName=IP:"
                        + LOOPBACK;
        List<String> command = new ArrayList<>(List.of(request.split(" ")));
        command.addAll(List.of("-out", certificate.toString(), "-keyout", key.toString()));
        output(command);
    }

    static boolean isListening(int port) {
        try (Socket probe = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return probe.isConnected();
        } catch (IOException e) {
            return false;
        }
    }

    static void deleteTree(Path folder) {
        output(List.of("rm", "-rf", "--", folder.toString()));
    }

    private static String output(List<String> command) {
        try {
            Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (Patience.join(process.onExit()).exitValue() != 0) {
                throw new IllegalStateException(String.join(" ", command) + " failed: " + output);
            }
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
