package io.flusslite.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.manifest.Manifest;
import io.flusslite.common.manifest.ManifestJson;
import io.flusslite.common.manifest.ManifestOwner;
import io.flusslite.common.manifest.RemoteSegment;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** A remote log's manifest. An input picks a valid one, and goes on as {@link JsonInput} says. */
final class Manifests implements Fuzzable {
    private final List<byte[]> valid;

    Manifests() {
        RemoteSegment first = RemoteSegment.whole("a", 0, 10, 5, 100);
        Manifest overlapping =
                Manifest.empty(
                                new ManifestOwner(
                                        "db", "t", Optional.of("p"), 1, OptionalLong.of(2), 3))
                        .trimAndMerge(
                                List.of(),
                                List.of(
                                        first,
                                        RemoteSegment.whole("b", 10, 30, 9, 100),
                                        RemoteSegment.whole("c", 20, 40, 7, 100)));
        valid =
                Stream.of(
                                overlapping,
                                overlapping.trimAndMerge(
                                        List.of(first),
                                        List.of(RemoteSegment.whole("d", 5, 50, 9, 100))),
                                overlapping.trimAndMerge(overlapping.segments(), List.of()))
                        .map(ManifestJson::write)
                        .toList();
    }

    @Override
    public List<byte[]> seeds() {
        return JsonInput.seeds(valid);
    }

    @Override
    public void decode(ByteBuffer input) {
        Manifest manifest =
                ManifestJson.read(JsonInput.take(input, Inputs.pick(input, valid)), "A manifest");
        manifest.gaps();
        for (RemoteSegment segment : manifest.segments()) {
            assertThat(manifest.segmentAt(segment.logicalStartOffset())).contains(segment);
            assertThat(manifest.segmentAt(segment.logicalEndOffset() - 1)).contains(segment);
            assertThat(manifest.candidatesAt(segment.maxTimestamp())).isNotEmpty();
        }
        assertThat(manifest.trimAndMerge(manifest.segments(), List.of()).segments()).isEmpty();
        JsonInput.requireStable(
                manifest, ManifestJson::write, json -> ManifestJson.read(json, "A manifest"));
    }
}
