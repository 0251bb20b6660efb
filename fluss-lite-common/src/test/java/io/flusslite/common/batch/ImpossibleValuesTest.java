package io.flusslite.common.batch;

import static io.flusslite.common.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.RandomData;
import io.flusslite.common.column.BytesVector;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.JavaValues;
import io.flusslite.common.column.ListVector;
import io.flusslite.common.column.LongVector;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.column.StructVector;
import io.flusslite.common.column.Words;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.Compression;
import io.flusslite.common.type.DataType;
import io.flusslite.common.type.Limits;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Batches whose checksums are right, and which no client of ours would write. */
class ImpossibleValuesTest {
    private static final DataType WIDE_DECIMAL = DataType.decimal(38, 0);
    private static final DataType FINE_TIMESTAMP = DataType.scalar(DataType.Kind.TIMESTAMP_LTZ, 9);

    @ParameterizedTest
    @ValueSource(ints = {0, 17})
    void aDecimalOfNoOrTooManyBytesIsCorruptHoweverItIsNested(int length) {
        BytesVector decimal = new BytesVector();
        decimal.append(new byte[length]);
        StructVector entry =
                new StructVector(new ColumnVector[] {longs(1), decimal}, 1, new BitSet());
        Map<DataType, ColumnVector> columns =
                Map.of(
                        WIDE_DECIMAL,
                        decimal,
                        DataType.array(WIDE_DECIMAL),
                        listOf(decimal),
                        DataType.map(DataType.INT, WIDE_DECIMAL),
                        listOf(entry),
                        DataType.row(
                                List.of(
                                        new DataType.Field("a", DataType.INT),
                                        new DataType.Field("b", WIDE_DECIMAL))),
                        entry);

        columns.forEach(
                (type, vector) ->
                        assertRefused(
                                () -> read(type, vector),
                                ErrorCode.CORRUPT,
                                "a decimal has " + length + " bytes"));
    }

    @Test
    void aTimestampWithNanosecondsOutsideItsMillisecondOrHalfNullIsCorrupt() {
        LongVector absent = new LongVector();
        absent.appendNull();

        assertThat(timestamp(longs(1), longs(999_999)))
                .isEqualTo(Instant.ofEpochSecond(0, 1_999_999));
        assertRefused(() -> timestamp(longs(1), longs(1_000_000)), ErrorCode.CORRUPT, "timestamp");
        assertRefused(() -> timestamp(longs(1), longs(-1)), ErrorCode.CORRUPT, "timestamp");
        assertRefused(() -> timestamp(longs(1), absent), ErrorCode.CORRUPT, "timestamp");
        assertRefused(() -> timestamp(absent, longs(1)), ErrorCode.CORRUPT, "timestamp");
    }

    @Test
    void aDateOrTimeIsReadByItsLow32BitsAsFlinkReadsIt() {
        DataType time = DataType.scalar(DataType.Kind.TIME, 3);

        assertThat(read(DataType.DATE, longs((1L << 54) + 1))).isEqualTo(LocalDate.of(1970, 1, 2));
        assertThat(read(time, longs((1L << 54) + 1_000))).isEqualTo(LocalTime.of(0, 0, 1));
        assertThat(read(time, longs(-1_000))).isEqualTo(LocalTime.of(23, 59, 59));
    }

    @ParameterizedTest
    @CsvSource({"-1, 0", "9223372036854775807, 0", "0, -1"})
    void aNegativeOrOverflowingOffsetOrTimeIsCorrupt(long offset, long timeMillis) {
        Batch batch = encode(DataType.INT, longs(1), Compression.NONE);
        batch.stamp(offset, timeMillis, 0);

        assertRefused(() -> Batch.read(batch.bytes()), ErrorCode.CORRUPT, "offset or time");
    }

    @ParameterizedTest
    @ValueSource(strings = {"LZ4_FRAME", "ZSTD"})
    void aChunkMayBeCompressedAsFarAsItsFormatGoesAndClaimNoMore(Compression compression) {
        BytesVector zeros = new BytesVector();
        zeros.append(new byte[4 << 20]);
        Batch batch = encode(DataType.BYTES, zeros, compression);
        BatchDecoder decoder = new BatchDecoder(RandomData.columns(List.of(DataType.BYTES)));
        assertThat(((BytesVector) decoder.decode(batch).column(0)).length(0)).isEqualTo(4 << 20);

        Words.putInt(batch.bytes().array(), batch.firstChunk() + 1, Limits.MAX_BATCH_BYTES);

        assertRefused(() -> decoder.decode(batch), ErrorCode.CORRUPT, "claims to hold");
    }

    @Test
    void theColumnsThatABatchLacksTakeNoMoreMemoryThanOne() {
        LongVector constant = longs(new long[Limits.MAX_BATCH_ROWS]);
        List<Column> wide =
                RandomData.columns(Collections.nCopies(Limits.MAX_COLUMNS, DataType.BIGINT));

        RowBatch rows =
                new BatchDecoder(wide).decode(encode(DataType.BIGINT, constant, Compression.NONE));

        LongVector last = (LongVector) rows.column(wide.size() - 1);
        assertThat(last.nulls().cardinality()).isEqualTo(Limits.MAX_BATCH_ROWS);
        assertThat(last.values()).isSameAs(((LongVector) rows.column(1)).values());
    }

    private static Object timestamp(LongVector millis, LongVector nanos) {
        return read(
                FINE_TIMESTAMP,
                new StructVector(new ColumnVector[] {millis, nanos}, 1, new BitSet()));
    }

    private static Object read(DataType type, ColumnVector vector) {
        BatchDecoder decoder = new BatchDecoder(RandomData.columns(List.of(type)));
        return JavaValues.get(
                decoder.decode(encode(type, vector, Compression.NONE)).column(0), type, 0);
    }

    private static Batch encode(DataType type, ColumnVector vector, Compression compression) {
        RowBatch rows = new RowBatch(longs(new long[vector.size()]), new ColumnVector[] {vector});
        return Batch.read(
                ByteBuffer.wrap(
                        new BatchEncoder(0, RandomData.columns(List.of(type)), compression)
                                .encode(rows)));
    }

    private static LongVector longs(long... values) {
        return new LongVector(values, new BitSet());
    }

    private static ListVector listOf(ColumnVector element) {
        return new ListVector(element, new int[] {0, 1}, new BitSet());
    }
}
