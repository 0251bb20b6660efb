package io.flusslite.flink.source.state;

import static io.flusslite.flink.source.TestTables.key;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.admin.Snapshot;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TablePath;
import io.flusslite.flink.source.TestTables;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class StateFormatTest {
    private static final BucketId BUCKET = TestTables.bucket(3);
    private static final Split REBASED =
            Split.fromSnapshot(BUCKET, new Snapshot(4, 10, 0))
                    .afterKey(key(2))
                    .rebasedOnto(new Snapshot(5, 16, 0));

    /** Savepoints hold these forms, so every later version must read them. */
    private static final String SPLIT_V1 =
            """
            {"version":1,"bucket":[7,1,3],"phase":{"name":"snapshot","snapshot_id":5,\
            "snapshot_offset":16,"last_key":{"bytes":"gAAAAAAAAAI="}},"log_offset":10,\
            "floors":[{"last_key":{"bytes":"gAAAAAAAAAI="},"offset":10}]}\
            """;

    private static final String ENUMERATOR_V1 =
            """
            {"version":1,"table_id":7,"table":{"database":"db","table":"t"},"bounded":false,\
            "runs":[{"lease":{"name":"n","run":"r"},"checkpoint_id":9}],"partition_ids":[1],\
            "newest_partition_id":2,"later":"FROM_SNAPSHOT",\
            "unplanned":[{"bucket":[7,1,0],"start":"FULL","found_later":true}],\
            "unassigned":[{"bucket":[7,1,3],"phase":{"name":"log"},"log_offset":8,"floors":[]}],\
            "holds":[{"bucket":[7,1,3],"snapshot_id":5,"log_offset":10}]}\
            """;

    static Stream<Split> splits() {
        return Stream.of(
                Split.fromSnapshot(BUCKET, new Snapshot(0, 0, 0)),
                REBASED,
                REBASED.afterSnapshot(),
                Split.ofLog(BUCKET, 3, OptionalLong.of(9)),
                Split.ofLog(BUCKET, 9, OptionalLong.of(9)));
    }

    @ParameterizedTest
    @MethodSource("splits")
    void keepsEveryPhase(Split split) {
        assertThat(read(StateFormat.write(split))).isEqualTo(split);
    }

    @Test
    void readsTheFirstVersion() {
        assertThat(read(sealed(SPLIT_V1))).isEqualTo(REBASED);
        assertThat(StateFormat.read(1, sealed(ENUMERATOR_V1), EnumeratorState.class))
                .isEqualTo(
                        new EnumeratorState(
                                7,
                                new TablePath("db", "t"),
                                false,
                                List.of(new EnumeratorState.Run(new LeaseId("n", "r"), 9)),
                                Optional.of(List.of(1L)),
                                2,
                                LaterPartitions.FROM_SNAPSHOT,
                                List.of(
                                        new EnumeratorState.Unplanned(
                                                TestTables.bucket(0), StartupMode.FULL, true)),
                                List.of(Split.ofLog(BUCKET, 8, OptionalLong.empty())),
                                List.of(REBASED.hold())));
    }

    @Test
    void refusesEveryFlippedBitAndEveryCut() {
        byte[] sound = StateFormat.write(REBASED);
        for (int i = 0; i < sound.length; i++) {
            byte[] flipped = sound.clone();
            flipped[i] ^= (byte) (1 << (i % 8));
            byte[] cut = Arrays.copyOf(sound, i);

            assertThatThrownBy(() -> read(flipped)).hasMessageContaining("is corrupt");
            assertThatThrownBy(() -> read(cut)).hasMessageContaining("is corrupt");
        }
    }

    @Test
    void anImpossibleValueUnderARightChecksumIsDamage() {
        for (String json :
                List.of(
                        ENUMERATOR_V1.replace("\"db\"", "\"\""),
                        ENUMERATOR_V1.replace("\"runs\":", "\"runs\":[],\"other\":"))) {
            assertThatThrownBy(() -> StateFormat.read(1, sealed(json), EnumeratorState.class))
                    .isInstanceOfSatisfying(
                            FlussLiteException.class,
                            e -> assertThat(e.code()).isEqualTo(ErrorCode.CORRUPT))
                    .hasMessageContaining("saved state is damaged");
        }
    }

    @Test
    void refusesANewerVersion() {
        byte[] newer = sealed(SPLIT_V1.replace("\"version\":1", "\"version\":2"));

        assertThatThrownBy(() -> read(newer)).hasMessageContaining("format version 2");
        assertThatThrownBy(() -> StateFormat.read(2, sealed(SPLIT_V1), Split.class))
                .hasMessageContaining("format version 2");
    }

    @Test
    void doesNotTakeAnotherConnectorsStateForANewerVersion() {
        assertThatThrownBy(() -> StateFormat.read(4, "someone else's".getBytes(UTF_8), Split.class))
                .hasMessageContaining("another connector");
    }

    private static Split read(byte[] bytes) {
        return StateFormat.read(1, bytes, Split.class);
    }

    private static byte[] sealed(String json) {
        byte[] bytes = json.getBytes(UTF_8);
        CRC32C checksum = new CRC32C();
        checksum.update(bytes);
        return ByteBuffer.allocate(bytes.length + 4)
                .put(bytes)
                .putInt((int) checksum.getValue())
                .array();
    }
}
