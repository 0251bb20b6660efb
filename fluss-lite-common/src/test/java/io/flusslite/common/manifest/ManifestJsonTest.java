package io.flusslite.common.manifest;

import static io.flusslite.common.Refusals.assertRefused;
import static io.flusslite.common.manifest.Notation.manifest;
import static io.flusslite.common.manifest.Notation.segments;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.error.ErrorCode;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ManifestJsonTest {
    private static final String OVERLAP =
            """
            {"version":1,"database":"db","table":"t","table_id":7,"bucket_id":3,"remote_log_segments":[\
            {"segment_id":"0-10","start_offset":0,"end_offset":10,"logical_start_offset":2,"logical_end_offset":5,\
            "max_timestamp":9,"size_in_bytes":100},\
            {"segment_id":"5-20","start_offset":5,"end_offset":20,"max_timestamp":19,"size_in_bytes":100}]}""";

    @Test
    void leavesOutWhatTheOtherFieldsImply() {
        assertStoredAs(manifest("[0,10)L[2,5)@9 [5,20)@19"), OVERLAP);
        assertStoredAs(
                Manifest.empty(Notation.OWNER),
                """
                {"version":1,"database":"db","table":"t","table_id":7,"bucket_id":3,"remote_log_segments":[]}""");
    }

    @Test
    void keepsThePartitionAndAHighestOffsetThatOutlivedItsSegments() {
        ManifestOwner owner =
                new ManifestOwner("db", "t", Optional.of("eu"), 7, OptionalLong.of(11), 3);
        assertStoredAs(
                Manifest.empty(owner)
                        .trimAndMerge(List.of(), segments("[0,20)"))
                        .trimAndMerge(segments("[0,20)"), List.of()),
                """
                {"version":1,"database":"db","table":"t","partition_name":"eu","table_id":7,"partition_id":11,\
                "bucket_id":3,"highest_copied_end_offset":20,"remote_log_segments":[]}""");
    }

    @Test
    void readsGapsUnknownFieldsTheLargestNumbersAndAnyOrder() {
        Manifest read =
                read(
                        """
                {"remote_log_segments": [
                  {"segment_id": "b", "start_offset": 500, "end_offset": 9223372036854775807,
                   "max_timestamp": 9223372036854775807, "size_in_bytes": 2147483647, "more": [1]},
                  {"segment_id": "a", "start_offset": 0, "end_offset": 10,
                   "max_timestamp": -1, "size_in_bytes": 5}],
                 "bucket_id": 3, "table_id": 7, "table": "t", "database": "db", "version": 1, "more": {}}
                """);

        assertThat(read.segments())
                .containsExactly(
                        RemoteSegment.whole("a", 0, 10, -1, 5),
                        RemoteSegment.whole(
                                "b", 500, Long.MAX_VALUE, Long.MAX_VALUE, Integer.MAX_VALUE));
        assertThat(read.gaps()).containsExactly(new Manifest.Gap(10, 500));
        assertThat(read.highestCopiedEndOffset()).hasValue(Long.MAX_VALUE);
    }

    @Test
    void aHighestOffsetOfMinusOneIsNone() {
        assertThat(
                        read(
                                """
                {"version":1,"database":"db","table":"t","table_id":7,"bucket_id":3,
                 "highest_copied_end_offset":-1,"remote_log_segments":[]}"""))
                .isEqualTo(Manifest.empty(Notation.OWNER));
    }

    @ParameterizedTest(name = "{2}: {1}")
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
        # this                   | becomes                                      | reason
        "logical_end_offset":5   | "logical_end_offset":6                       | Logical ranges overlap
        "logical_end_offset":5   | "logical_end_offset":11                      | not within
        "logical_end_offset":5   | "logical_end_offset":2                       | empty
        "logical_end_offset":5   | "logical_end_offset":4.5                     | Floating-point
        "end_offset":20          | "end_offset":5                               | empty
        "end_offset":20          | "end_offset":20.5                            | Floating-point
        "end_offset":20          | "end_offset":20,"end_offset":30              | Duplicate
        "end_offset":20          | "end_offset":9223372036854776000             | out of range
        "end_offset":20          | "end":20                                     | [1].end_offset is missing
        "start_offset":0         | "start_offset":-1                            | below 0
        "size_in_bytes":100      | "size_in_bytes":-1                           | size
        "5-20"                   | "0-10"                                       | Two segments
        "5-20"                   | ""                                           | no id
        "bucket_id":3            | "bucket_id":3,"highest_copied_end_offset":19 | highest
        "bucket_id":3            | "bucket_id":3,"highest_copied_end_offset":-1 | highest
        remote_log_segments      | segments                                     | remote_log_segments
        "version":1              | "edition":1                                  | no version
        }]}                      | }]                                           | end-of-input
        """)
    void anInconsistentManifestIsCorrupt(String sound, String damaged, String reason) {
        assertRefused(
                () -> read(OVERLAP.replace(sound, damaged)),
                ErrorCode.CORRUPT,
                "m.json is damaged",
                reason);
    }

    @Test
    void aNewerVersionIsNotGuessedAt() {
        assertRefused(
                () -> read(OVERLAP.replace("\"version\":1", "\"version\":2")),
                ErrorCode.INCOMPATIBLE,
                "m.json",
                "version 2");
    }

    private static void assertStoredAs(Manifest manifest, String json) {
        assertThat(new String(ManifestJson.write(manifest), UTF_8)).isEqualTo(json);
        assertThat(read(json)).isEqualTo(manifest);
    }

    private static Manifest read(String json) {
        return ManifestJson.read(json.getBytes(UTF_8), "m.json");
    }
}
