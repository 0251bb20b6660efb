package io.flusslite.fuzz;

import io.flusslite.server.rpc.Frames;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What is fuzzed, how many inputs it gets in the build, and how much heap it may use. */
enum Target {
    FRAMES(3_000, 128),
    MESSAGES(10_000, 48),
    BATCHES(10_000, 256),
    UPSERTS(2_000, 384),
    LOG(600, 48),
    REMOTE(5_000, 192),
    MANIFESTS(5_000, 48),
    STATE(5_000, 48);

    final int runs;
    final int heapMegabytes;

    Target(int runs, int heapMegabytes) {
        this.runs = runs;
        this.heapMegabytes = heapMegabytes;
    }

    static Target named(String name) {
        return Stream.of(values())
                .filter(target -> target.toString().equals(name))
                .findFirst()
                .orElseThrow(
                        () ->
                                new IllegalArgumentException(
                                        "There is no target '%s'. Choose one of %s."
                                                .formatted(name, List.of(values()))));
    }

    /** Any files go below {@code scratch}. */
    Fuzzable open(Path scratch) throws IOException {
        return switch (this) {
            case FRAMES -> new Frames();
            case MESSAGES -> new Messages();
            case BATCHES -> new Batches();
            case UPSERTS -> new Upserts(scratch);
            case LOG -> new LocalSegments(scratch);
            case REMOTE -> new RemoteSegments();
            case MANIFESTS -> new Manifests();
            case STATE -> new SavedState();
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
