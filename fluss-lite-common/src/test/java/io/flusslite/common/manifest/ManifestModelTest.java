package io.flusslite.common.manifest;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.Refusals;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;

/** Compares a manifest, through random changes, with a map from each offset to its segment. */
class ManifestModelTest {
    private final TreeMap<Long, RemoteSegment> owners = new TreeMap<>();
    private long highest;
    private int made;

    @RepeatedTest(100) // The repetition number is the seed.
    void behavesAsAMapOfOffsets(RepetitionInfo run) {
        Random random = new Random(run.getCurrentRepetition());
        Manifest manifest = Manifest.empty(Notation.OWNER);
        for (int step = 0; step < 30; step++) {
            Manifest before = manifest;
            List<RemoteSegment> deleted = deletions(before.segments(), random);
            List<RemoteSegment> added =
                    Stream.generate(() -> addition(random)).limit(random.nextInt(4)).toList();
            if (applyToModel(deleted, added)) {
                manifest = before.trimAndMerge(deleted, added);
            } else {
                Refusals.assertInvalid(() -> before.trimAndMerge(deleted, added), "offset");
            }
            checkOffsets(manifest);
            checkTime(manifest, random.nextLong(highest + 30));
            assertThat(ManifestJson.read(ManifestJson.write(manifest), "it")).isEqualTo(manifest);
        }
    }

    private static List<RemoteSegment> deletions(List<RemoteSegment> segments, Random random) {
        int to = random.nextInt(segments.size() + 1);
        return switch (random.nextInt(8)) {
            case 0 -> segments.subList(0, to);
            case 1 -> segments.subList(random.nextInt(to + 1), to);
            default -> List.of();
        };
    }

    private RemoteSegment addition(Random random) {
        long start = random.nextBoolean() ? highest : Math.max(0, highest + random.nextInt(-15, 3));
        long end = start + random.nextInt(1, 20);
        return RemoteSegment.whole("s" + made++, start, end, end + random.nextInt(25), 1);
    }

    /** Changes nothing, and says so, if the change must be refused. */
    private boolean applyToModel(List<RemoteSegment> deleted, List<RemoteSegment> added) {
        TreeMap<Long, RemoteSegment> next = new TreeMap<>(owners);
        next.values()
                .removeIf(owner -> deleted.stream().anyMatch(gone -> gone.id().equals(owner.id())));
        if (!next.isEmpty() && next.size() != highest - next.firstKey()) {
            return false;
        }
        long end = highest;
        for (RemoteSegment segment :
                added.stream()
                        .sorted(Comparator.comparingLong(RemoteSegment::startOffset))
                        .toList()) {
            if (!next.isEmpty() && segment.startOffset() > end) {
                return false;
            }
            if (segment.endOffset() > end) {
                long floor = next.isEmpty() ? end : next.firstKey();
                LongStream.range(Math.max(floor, segment.startOffset()), segment.endOffset())
                        .forEach(offset -> next.put(offset, segment));
                end = segment.endOffset();
            }
        }
        owners.clear();
        owners.putAll(next);
        highest = end;
        return true;
    }

    private void checkOffsets(Manifest manifest) {
        assertThat(manifest.startOffset())
                .isEqualTo(owners.keySet().stream().mapToLong(offset -> offset).min());
        assertThat(manifest.endOffset())
                .isEqualTo(owners.keySet().stream().mapToLong(offset -> offset + 1).max());
        assertThat(manifest.highestCopiedEndOffset().orElse(0)).isEqualTo(highest);
        assertThat(manifest.gaps()).isEmpty();
        assertThat(ids(manifest.segments())).isEqualTo(ids(owners.values()));
        for (long offset = -1; offset <= highest; offset++) {
            assertThat(manifest.segmentAt(offset).map(RemoteSegment::id))
                    .isEqualTo(Optional.ofNullable(owners.get(offset)).map(RemoteSegment::id));
            assertThat(ids(manifest.contiguousFrom(offset))).isEqualTo(ids(runFrom(offset)));
        }
    }

    private List<RemoteSegment> runFrom(long offset) {
        List<RemoteSegment> run = new ArrayList<>();
        for (long at = offset; owners.containsKey(at); at++) {
            RemoteSegment owner = owners.get(at);
            RemoteSegment last = run.isEmpty() ? owner : run.get(run.size() - 1);
            if (!last.equals(owner) && last.endOffset() != owner.startOffset()) {
                break;
            }
            run.add(owner);
        }
        return run;
    }

    /** Within an object time rises by one with each offset. Between objects it may fall. */
    private void checkTime(Manifest manifest, long time) {
        OptionalLong expected =
                owners.entrySet().stream()
                        .filter(owner -> timeOf(owner.getValue(), owner.getKey()) >= time)
                        .mapToLong(Map.Entry::getKey)
                        .findFirst();
        OptionalLong found =
                manifest.candidatesAt(time).stream()
                        .flatMapToLong(segment -> search(segment, time).stream())
                        .findFirst();
        assertThat(found).isEqualTo(expected);
    }

    private static OptionalLong search(RemoteSegment segment, long time) {
        long hit =
                LongStream.range(segment.startOffset(), segment.endOffset())
                        .filter(offset -> timeOf(segment, offset) >= time)
                        .findFirst()
                        .orElseThrow(
                                () -> new AssertionError("Too old to be a candidate: " + segment));
        return hit < segment.logicalEndOffset()
                ? OptionalLong.of(Math.max(hit, segment.logicalStartOffset()))
                : OptionalLong.empty();
    }

    private static long timeOf(RemoteSegment segment, long offset) {
        return segment.maxTimestamp() - (segment.endOffset() - 1 - offset);
    }

    private static List<String> ids(Collection<RemoteSegment> segments) {
        return segments.stream().map(RemoteSegment::id).distinct().toList();
    }
}
