package io.flusslite.common.manifest;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Writes segments as {@code [5,25)L[10,25)@99}: physical range, logical range, max timestamp. */
final class Notation {
    static final ManifestOwner OWNER =
            new ManifestOwner("db", "t", Optional.empty(), 7, OptionalLong.empty(), 3);

    private static final Pattern SEGMENT =
            Pattern.compile("\\[(\\d+),(\\d+)\\)(?:L\\[(\\d+),(\\d+)\\))?(?:@(\\d+))?");

    private Notation() {}

    static Manifest manifest(String text) {
        List<RemoteSegment> segments = segments(text);
        return new Manifest(OWNER, segments, Manifest.endOf(segments));
    }

    /** A segment's id is its physical range. Null or {@code none} is no segment. */
    static List<RemoteSegment> segments(String text) {
        return text == null || text.equals("none")
                ? List.of()
                : Stream.of(text.split(" +")).map(Notation::segment).toList();
    }

    private static RemoteSegment segment(String text) {
        Matcher parts = SEGMENT.matcher(text);
        assertThat(parts.matches()).as(text).isTrue();
        long start = number(parts, 1, 0);
        long end = number(parts, 2, 0);
        return new RemoteSegment(
                start + "-" + end,
                start,
                end,
                number(parts, 3, start),
                number(parts, 4, end),
                number(parts, 5, 0),
                100);
    }

    private static long number(Matcher parts, int group, long implied) {
        return parts.group(group) == null ? implied : Long.parseLong(parts.group(group));
    }
}
