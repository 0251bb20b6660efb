package io.flusslite.common.batch;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.RandomData;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.JavaValues;
import io.flusslite.common.column.LongVector;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.Compression;
import io.flusslite.common.type.DataType;
import io.flusslite.common.type.Limits;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class BatchRoundTripTest {
    @ParameterizedTest
    @EnumSource(Compression.class)
    void everyTypeAndNestingComesBack(Compression compression) {
        for (int seed = 0; seed < 40; seed++) {
            RandomData data = new RandomData(seed);
            List<DataType> types = new ArrayList<>(RandomData.SCALARS);
            types.addAll(RandomData.times(8, () -> data.type(3)));
            List<Column> columns = RandomData.columns(types);
            BatchEncoder encoder = new BatchEncoder(0, columns, compression);
            // One encoder for several sizes, since it reuses its buffers.
            for (int rows : List.of(data.random().nextInt(100, 400), 1, 17)) {
                List<List<Object>> values = types.stream().map(t -> data.column(t, rows)).toList();
                List<Object> kinds = RandomData.times(rows, () -> data.random().nextLong(4));
                ColumnVector[] vectors = new ColumnVector[types.size()];
                Arrays.setAll(vectors, i -> RandomData.vector(types.get(i), values.get(i)));
                RowBatch batch =
                        new RowBatch(
                                (LongVector) RandomData.vector(DataType.BIGINT, kinds), vectors);

                RowBatch decoded = decode(encoder.encode(batch), columns);

                assertThat(RandomData.contents(decoded.kinds(), DataType.BIGINT)).isEqualTo(kinds);
                assertThat(decoded.memoryBytes()).isEqualTo(batch.memoryBytes());
                for (int i = 0; i < types.size(); i++) {
                    assertThat(RandomData.contents(decoded.column(i), types.get(i)))
                            .as("seed %d, %d rows of %s", seed, rows, types.get(i))
                            .isEqualTo(RandomData.comparable(values.get(i)));
                }
            }
        }
    }

    @Test
    void numbersOfEveryWidthComeBackAsRangesAndAsSteps() {
        Random random = new Random(1);
        for (int width = 1; width <= Long.SIZE; width++) {
            int shift = Long.SIZE - width;
            long base = random.nextLong();
            long[] sum = {base};
            int rows = random.nextInt(70, 90);
            List<Long> range = RandomData.times(rows, () -> base + (random.nextLong() >>> shift));
            List<Long> steps = RandomData.times(rows, () -> sum[0] += random.nextLong() >>> shift);

            roundTrip(DataType.BIGINT, range, Compression.NONE);
            roundTrip(DataType.BIGINT, steps, Compression.NONE);
        }
    }

    @Test
    void alphabetsOfEverySizeComeBack() {
        Random random = new Random(2);
        for (int size = 1; size <= 256; size++) {
            byte[] text = new byte[3_000 + size];
            for (int i = 0; i < text.length; i++) {
                text[i] = (byte) (255 - random.nextInt(size));
            }
            roundTrip(DataType.BYTES, List.of(text), Compression.NONE);
        }
    }

    @Test
    void lettersThatFirstAppearLateComeBack() {
        for (int alphabet : List.of(1, 2, 16, 127, 128)) {
            for (int late = 2_040; late < 2_077; late++) {
                byte[] text = new byte[2_077];
                for (int i = 0; i < text.length; i++) {
                    text[i] = (byte) (i == late ? 200 : i % alphabet);
                }
                roundTrip(DataType.BYTES, List.of(text), Compression.NONE);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 120, 121, 1_023, 1_024, 1_025, 5_000})
    void columnsAroundTheLimitsOfADictionaryComeBack(int distinct) {
        List<String> values =
                IntStream.range(0, 10_000).mapToObj(i -> "v" + i / 2 % distinct).toList();
        roundTrip(DataType.STRING, values, Compression.AUTO);
    }

    @Test
    void encodingsSaveWhatTheyPromise() {
        Random random = new Random(3);
        int rows = Limits.MAX_BATCH_ROWS;
        List<Long> ids = LongStream.range(0, rows).boxed().toList();
        List<String> flags = RandomData.times(rows, () -> random.nextBoolean() ? "open" : "closed");
        List<String> digits = RandomData.times(rows, () -> "" + random.nextInt(100_000, 999_999));
        List<String> json =
                ids.stream().map(id -> "{\"kind\":\"page view\",\"id\":" + id + "}").toList();

        assertThat(roundTrip(DataType.BIGINT, ids, Compression.NONE)).isLessThan(100);
        assertThat(roundTrip(DataType.STRING, flags, Compression.NONE)).isLessThan(rows / 8 + 200);
        assertThat(roundTrip(DataType.STRING, digits, Compression.NONE)).isLessThan(3 * rows + 200);
        int plain = roundTrip(DataType.STRING, json, Compression.NONE);
        for (Compression general : EnumSet.complementOf(EnumSet.of(Compression.NONE))) {
            assertThat(roundTrip(DataType.STRING, json, general)).isLessThan(plain / 2);
        }
    }

    @Test
    void projectionEqualsDecodingFewerColumns() {
        for (int seed = 0; seed < 100; seed++) {
            RandomData data = new RandomData(seed);
            List<Column> columns = RandomData.columns(RandomData.times(6, () -> data.type(2)));
            byte[] whole = RandomBatches.encode(data, columns, 30);
            List<Column> wanted =
                    RandomData.times(data.random().nextInt(6), () -> data.pick(columns));
            Set<Integer> ids = Set.copyOf(Column.ids(wanted));

            Batch.Projection plan = Batch.header(ByteBuffer.wrap(whole)).project(ids);
            ByteBuffer projected = ByteBuffer.allocate(plan.length()).put(plan.header());
            plan.ranges().forEach(range -> projected.put(whole, range.from(), range.length()));

            assertThat(projected.hasRemaining()).isFalse();
            assertThat(Batch.read(projected.flip()).columnIds())
                    .containsExactlyInAnyOrderElementsOf(ids);
            RowBatch all = decode(whole, columns);
            RowBatch some = decode(projected.array(), wanted);
            assertThat(some.kinds().values()).isEqualTo(all.kinds().values());
            for (int i = 0; i < wanted.size(); i++) {
                Column column = wanted.get(i);
                assertThat(RandomData.contents(some.column(i), column.type()))
                        .as("seed %d", seed)
                        .isEqualTo(RandomData.contents(all.column(column.id()), column.type()));
            }
        }
    }

    @Test
    void aColumnThatTheBatchLacksReadsAsNull() {
        List<DataType> types = List.of(DataType.INT, DataType.array(DataType.STRING));
        List<Column> columns = RandomData.columns(types);
        byte[] old =
                new BatchEncoder(0, columns.subList(0, 1), Compression.AUTO)
                        .encode(RandomData.row(types.subList(0, 1), 7));

        assertThat(JavaValues.row(decode(old, columns), types, 0)).containsExactly(7, null);
    }

    @Test
    void stampingKeepsTheBatchSoundAndTheWritersFields() {
        List<DataType> types = List.of(DataType.INT);
        byte[] bytes =
                new BatchEncoder(3, RandomData.columns(types), Compression.AUTO)
                        .encode(RandomData.row(types, 7), 11, 12);

        Batch.read(ByteBuffer.wrap(bytes)).stamp(100, 5_000, 2);
        Batch batch = Batch.read(ByteBuffer.allocateDirect(bytes.length).put(bytes).flip());

        assertThat(batch)
                .returns(100L, Batch::baseOffset)
                .returns(101L, Batch::endOffset)
                .returns(5_000L, Batch::commitTimeMillis)
                .returns(2, Batch::leaderEpoch)
                .returns(3, Batch::schemaId)
                .returns(11L, Batch::writerId)
                .returns(12L, Batch::sequence)
                .returns(false, Batch::hasKinds);
        RowBatch decoded = new BatchDecoder(RandomData.columns(types)).decode(batch);
        assertThat(JavaValues.row(decoded, types, 0)).containsExactly(7);
    }

    /** Returns the encoded size. */
    private static int roundTrip(DataType type, List<?> values, Compression compression) {
        List<Column> columns = RandomData.columns(List.of(type));
        RowBatch batch =
                new RowBatch(
                        new LongVector(new long[values.size()], new BitSet()),
                        new ColumnVector[] {RandomData.vector(type, values)});
        byte[] bytes = new BatchEncoder(0, columns, compression).encode(batch);
        assertThat(RandomData.contents(decode(bytes, columns).column(0), type))
                .isEqualTo(RandomData.comparable(values));
        return bytes.length;
    }

    private static RowBatch decode(byte[] bytes, List<Column> columns) {
        return new BatchDecoder(columns).decode(Batch.read(ByteBuffer.wrap(bytes)));
    }
}
