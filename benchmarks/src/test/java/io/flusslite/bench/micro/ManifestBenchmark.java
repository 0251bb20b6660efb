package io.flusslite.bench.micro;

import io.flusslite.common.manifest.Manifest;
import io.flusslite.common.manifest.ManifestOwner;
import io.flusslite.common.manifest.RemoteSegment;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** Lookups at random places in a long manifest, and changes to it. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Fork(value = 1, jvmArgs = "-Xmx1g")
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
public class ManifestBenchmark {
    private static final long ROWS = 1_000;
    private static final int OVERLAP_EVERY = 100;

    private static final Manifest EMPTY =
            Manifest.empty(
                    new ManifestOwner("db", "t", Optional.empty(), 1, OptionalLong.empty(), 0));

    @Param("50000")
    public int segments;

    private final SplittableRandom random = new SplittableRandom(1);
    private List<RemoteSegment> uploaded = List.of();
    private List<RemoteSegment> next = List.of();
    private Manifest manifest = EMPTY;

    @Setup
    public void fill() {
        uploaded = IntStream.range(0, segments).mapToObj(this::segment).toList();
        next = List.of(segment(segments));
        manifest = EMPTY.trimAndMerge(List.of(), uploaded);
    }

    @Benchmark
    public RemoteSegment offsetLookup() {
        return manifest.segmentAt(anywhere()).orElseThrow();
    }

    @Benchmark
    public RemoteSegment timestampLookup() {
        return manifest.candidatesAt(anywhere()).get(0);
    }

    /** One round of tiering: the oldest segment expires and a new one arrives. */
    @Benchmark
    @OutputTimeUnit(TimeUnit.MILLISECONDS)
    public Manifest mergeOne() {
        return manifest.trimAndMerge(uploaded.subList(0, 1), next);
    }

    /** Every segment arrives in one call. */
    @Benchmark
    @OutputTimeUnit(TimeUnit.MILLISECONDS)
    public Manifest mergeAll() {
        return EMPTY.trimAndMerge(List.of(), uploaded);
    }

    /** A record's time is its offset, so this serves as either. */
    private long anywhere() {
        return random.nextLong(segments * ROWS);
    }

    private RemoteSegment segment(int position) {
        long overlap = position > 0 && position % OVERLAP_EVERY == 0 ? ROWS / 2 : 0;
        long end = (position + 1) * ROWS;
        String id = new UUID(random.nextLong(), random.nextLong()).toString();
        return RemoteSegment.whole(id, position * ROWS - overlap, end, end - 1, 1 << 20);
    }
}
