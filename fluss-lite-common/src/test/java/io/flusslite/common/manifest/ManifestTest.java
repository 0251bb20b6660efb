package io.flusslite.common.manifest;

import static io.flusslite.common.Refusals.assertInvalid;
import static io.flusslite.common.manifest.Notation.manifest;
import static io.flusslite.common.manifest.Notation.segments;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ManifestTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
        # case                  | before                  | deleted | added           | after                              | highest
        first                   | none                    |         | [7,10)          | [7,10)                             | 10
        adjacent                | [0,10)                  |         | [10,20)         | [0,10) [10,20)                     | 20
        overlap                 | [0,10)                  |         | [5,20)          | [0,10)L[0,5) [5,20)                | 20
        chain                   | [0,10)                  |         | [5,20) [15,30)  | [0,10)L[0,5) [5,20)L[5,15) [15,30) | 30
        chain out of order      | [0,10)                  |         | [15,30) [5,20)  | [0,10)L[0,5) [5,20)L[5,15) [15,30) | 30
        suffix replaced         | [0,10) [10,20) [20,30)  |         | [15,40)         | [0,10) [10,20)L[10,15) [15,40)     | 40
        all replaced            | [0,10)                  |         | [0,20)          | [0,20)                             | 20
        starts before the head  | [10,20)                 |         | [5,25)          | [5,25)L[10,25)                     | 25
        covered                 | [0,10)                  |         | [2,8)           | [0,10)                             | 10
        covered to the end      | [0,10)                  |         | [5,10)          | [0,10)                             | 10
        head expires            | [0,10)L[0,5) [5,20)     | [0,10)  |                 | [5,20)                             | 20
        next is start-clipped   | [0,10) [6,15)L[10,15)   | [0,10)  |                 | [6,15)L[10,15)                     | 15
        all expire              | [0,20)                  | [0,20)  |                 | none                               | 20
        deletions come first    | [0,10) [10,20)          | [0,10)  | [5,25)          | [5,25)L[10,25)                     | 25
        all expire, one is new  | [0,20)                  | [0,20)  | [15,30)         | [15,30)L[20,30)                    | 30
        deleted before          | [10,20)                 | [0,10)  |                 | [10,20)                            | 20
        an old gap stays        | [0,10) [15,20)          |         | [20,30)         | [0,10) [15,20) [20,30)             | 30
        """)
    void merges(
            String name, String before, String deleted, String added, String after, long highest) {
        Manifest original = manifest(before);
        Manifest merged = original.trimAndMerge(segments(deleted), segments(added));

        assertThat(merged.segments()).isEqualTo(segments(after));
        assertThat(merged.highestCopiedEndOffset()).hasValue(highest);
        assertThat(original).isEqualTo(manifest(before));
    }

    @Test
    void expiredRowsStayGoneAfterAllHaveExpired() {
        Manifest expired = manifest("[0,20)").trimAndMerge(segments("[0,20)"), List.of());

        assertThat(expired.startOffset()).isEmpty();
        assertThat(expired.endOffset()).isEmpty();
        assertThat(expired).isNotEqualTo(Manifest.empty(Notation.OWNER));
        assertThat(expired.trimAndMerge(List.of(), segments("[5,20)"))).isEqualTo(expired);
        Manifest merged = expired.trimAndMerge(List.of(), segments("[15,30)"));
        assertThat(merged).isEqualTo(manifest("[15,30)L[20,30)"));
        assertThat(merged.startOffset()).hasValue(20);
    }

    @Test
    void aGapIsRefusedWithBothOffsets() {
        assertInvalid(
                () -> manifest("[0,10)").trimAndMerge(List.of(), segments("[11,20)")),
                "gap",
                "ends at offset 10",
                "starts at offset 11");
    }

    @ParameterizedTest
    @ValueSource(strings = {"[10,20)", "[20,30)", "[0,10) [20,30)"})
    void expiryTakesOnlyAPrefix(String deleted) {
        assertInvalid(
                () -> manifest("[0,10) [10,20) [20,30)").trimAndMerge(segments(deleted), List.of()),
                "expiry takes a prefix");
    }

    @Test
    void anIdNamesOneObject() {
        List<RemoteSegment> twin = List.of(RemoteSegment.whole("0-10", 10, 20, 0, 1));
        assertInvalid(
                () -> manifest("[0,10)").trimAndMerge(List.of(), twin), "Two segments", "0-10");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
        # manifest                          | offset | for one fetch
        [0,10)L[0,5) [5,20)                 | 0      | [0,10)L[0,5)
        [0,10)L[0,5) [5,20)                 | 4      | [0,10)L[0,5)
        [0,10)L[0,5) [5,20)                 | 5      | [5,20)
        [0,10)L[0,5) [5,20)                 | 20     | none
        [0,10) [10,20)L[10,15) [15,40)      | 9      | [0,10) [10,20)L[10,15)
        [0,10) [6,15)L[10,15) [15,20)       | 0      | [0,10)
        [0,10) [6,15)L[10,15) [15,20)       | 10     | [6,15)L[10,15) [15,20)
        [5,25)L[10,25)                      | 9      | none
        [0,10) [15,20)                      | 0      | [0,10)
        [0,10) [15,20)                      | 12     | none
        [0,10)L[0,8) [10,20)                | 0      | [0,10)L[0,8)
        none                                | 0      | none
        """)
    void findsAnOffset(String segments, long offset, String run) {
        assertThat(manifest(segments).contiguousFrom(offset)).isEqualTo(segments(run));
        assertThat(manifest(segments).segmentAt(offset))
                .isEqualTo(segments(run).stream().findFirst());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
        # manifest                                  | time | candidates
        [0,10)L[0,5)@9 [5,20)@19 [20,30)@29         | 7    | [0,10)L[0,5)@9 [5,20)@19
        [0,10)L[0,5)@9 [5,20)@19 [20,30)@29         | 10   | [5,20)@19
        [0,10)L[0,5)@9 [5,20)@19 [20,30)@29         | 29   | [20,30)@29
        [0,10)L[0,5)@9 [5,20)@19 [20,30)@29         | 30   | none
        [5,25)L[10,25)@24 [25,30)@29                | 6    | [5,25)L[10,25)@24
        [0,10)@50 [10,20)@20 [20,30)@60             | 30   | [0,10)@50
        [0,10)L[0,5)@50 [5,20)@20 [20,30)@60        | 30   | [0,10)L[0,5)@50 [20,30)@60
        [0,10)L[0,5)@50 [5,20)@20                   | 30   | [0,10)L[0,5)@50
        none                                        | 0    | none
        """)
    void findsATime(String segments, long time, String candidates) {
        assertThat(manifest(segments).candidatesAt(time)).isEqualTo(segments(candidates));
    }

    @Test
    void gapsLieBetweenLogicalRanges() {
        assertThat(manifest("[0,10)L[0,8) [9,20) [20,30) [25,40)L[35,40)").gaps())
                .containsExactly(new Manifest.Gap(8, 9), new Manifest.Gap(30, 35));
    }
}
