package io.flusslite.common.batch;

import static io.flusslite.common.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.flusslite.common.RandomData;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.column.Words;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.Compression;
import io.flusslite.common.type.DataType;
import io.flusslite.common.type.Limits;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DamagedBatchTest {
    private static final List<Column> COLUMNS =
            RandomData.columns(List.of(DataType.BIGINT, DataType.STRING));

    private final byte[] sound = RandomBatches.encode(new RandomData(5), COLUMNS, 40);

    @Test
    void anyFlippedBitIsCorrupt() {
        for (int bit = 0; bit < sound.length * Byte.SIZE; bit++) {
            byte[] damaged = sound.clone();
            damaged[bit / Byte.SIZE] ^= (byte) (1 << bit % Byte.SIZE);
            assertRefused(() -> Batch.read(ByteBuffer.wrap(damaged)), ErrorCode.CORRUPT, "corrupt");
        }
    }

    @Test
    void anyCutIsCorrupt() {
        for (int length = 0; length < sound.length; length++) {
            ByteBuffer cut = ByteBuffer.wrap(sound, 0, length);
            assertRefused(() -> Batch.read(cut), ErrorCode.CORRUPT, "cut short");
        }
    }

    @ParameterizedTest
    @CsvSource({"8, format version 2", "9, Upgrade"})
    void aNewerVersionOrAnUnknownFlagIsIncompatible(int position, String words) {
        Batch batch = Batch.read(ByteBuffer.wrap(sound));
        sound[position] ^= 3;
        batch.stamp(0, 0, 0);

        assertRefused(() -> Batch.read(ByteBuffer.wrap(sound)), ErrorCode.INCOMPATIBLE, words);
    }

    @Test
    void damageUnderAFreshChecksumDecodesOrIsCorrupt() {
        int refused = 0;
        for (int seed = 0; seed < 300; seed++) {
            RandomData data = new RandomData(seed);
            List<Column> columns = RandomData.columns(RandomData.times(2, () -> data.type(2)));
            byte[] original = RandomBatches.encode(data, columns, data.pick(List.of(2, 20, 200)));
            for (int trial = 0; trial < 40; trial++) {
                Batch damaged = damage(original.clone(), data.random());
                Throwable thrown = catchThrowable(() -> copy(damaged, columns));
                if (thrown != null) {
                    refused++;
                    assertThat(thrown)
                            .as("seed %d, trial %d", seed, trial)
                            .isInstanceOfSatisfying(
                                    FlussLiteException.class,
                                    e -> assertThat(e.code()).isEqualTo(ErrorCode.CORRUPT));
                }
            }
        }
        assertThat(refused).as("damage that reached the decoder's checks").isGreaterThan(3_000);
    }

    @Test
    void aSmallBatchCannotClaimMoreMemoryThanTheLimit() {
        List<DataType> types = List.of(DataType.array(DataType.BIGINT));
        List<Column> columns = RandomData.columns(types);
        byte[] bytes =
                new BatchEncoder(0, columns, Compression.NONE)
                        .encode(RandomData.row(types, List.of(7L)));
        Batch batch = Batch.read(ByteBuffer.wrap(bytes));
        // After the compression, the empty null bitmap and the encoding comes the list's length.
        Words.putLong(bytes, batch.firstChunk() + 6, Limits.MAX_BATCH_BYTES / 2);

        assertRefused(
                () -> new BatchDecoder(columns).decode(resealed(bytes, batch, 1)),
                ErrorCode.CORRUPT,
                "would decode to more than");
    }

    /** Decodes, and touches every value as a reader would. */
    private static void copy(Batch batch, List<Column> columns) {
        RowBatch decoded = new BatchDecoder(columns).decode(batch);
        RowBatch copy = new RowBatch(Column.types(columns));
        for (int row = 0; row < decoded.size(); row++) {
            copy.appendFrom(decoded, row, decoded.kind(row));
        }
    }

    private static Batch damage(byte[] bytes, Random random) {
        Batch batch = Batch.read(ByteBuffer.wrap(bytes));
        for (int i = random.nextInt(3); i >= 0; i--) {
            bytes[random.nextInt(batch.firstChunk(), bytes.length)] =
                    (byte) (random.nextBoolean() ? random.nextInt() : random.nextInt(-1, 3));
        }
        int rows = random.nextInt(10) == 0 ? random.nextInt(1, 300) : batch.rowCount();
        return resealed(bytes, batch, rows);
    }

    private static Batch resealed(byte[] bytes, Batch layout, int rows) {
        int[] ids = IntStream.range(0, layout.chunkCount()).map(layout::chunkId).toArray();
        int[] ends = new int[ids.length];
        for (int chunk = 0; chunk < ids.length; chunk++) {
            int start = chunk == 0 ? layout.firstChunk() : ends[chunk - 1];
            ends[chunk] = start + layout.chunkLength(chunk);
        }
        Batch.writeHeader(bytes, ids, ends, 0, rows, 0, 0, 0);
        return Batch.read(ByteBuffer.wrap(bytes));
    }
}
