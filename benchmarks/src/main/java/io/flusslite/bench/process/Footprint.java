package io.flusslite.bench.process;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * What processes hold, by Linux's account. The peak is the most that was resident since their
 * start.
 */
public record Footprint(
        double residentMebibytes, double peakMebibytes, long threads, long openFiles) {
    static final Footprint NONE = new Footprint(0, 0, 0, 0);

    private static final double KIB_PER_MIB = 1_024;

    static Footprint of(long pid) {
        Path process = Path.of("/proc", Long.toString(pid));
        try (Stream<Path> files = Files.list(process.resolve("fd"))) {
            List<String> status = Files.readAllLines(process.resolve("status"));
            return new Footprint(
                    field(status, "VmRSS") / KIB_PER_MIB,
                    field(status, "VmHWM") / KIB_PER_MIB,
                    field(status, "Threads"),
                    files.count());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Footprint plus(Footprint other) {
        return new Footprint(
                residentMebibytes + other.residentMebibytes,
                peakMebibytes + other.peakMebibytes,
                threads + other.threads,
                openFiles + other.openFiles);
    }

    private static long field(List<String> status, String name) {
        return status.stream()
                .filter(line -> line.startsWith(name + ":"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .findAny()
                .orElseThrow();
    }
}
