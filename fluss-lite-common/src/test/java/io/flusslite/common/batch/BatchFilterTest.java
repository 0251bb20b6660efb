package io.flusslite.common.batch;

import static io.flusslite.common.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.RandomData;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.JavaValues;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.filter.Condition;
import io.flusslite.common.filter.Filter;
import io.flusslite.common.filter.FilterLimits;
import io.flusslite.common.filter.RowMatcher;
import io.flusslite.common.filter.ValueBounds;
import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.table.Compression;
import io.flusslite.common.table.KeyEncoder;
import io.flusslite.common.table.Schema;
import io.flusslite.common.type.DataType;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BatchFilterTest {
    private static final List<BiFunction<String, Object, Condition>> COMPARISONS =
            List.of(
                    Condition::equal,
                    Condition::notEqual,
                    Condition::less,
                    Condition::atMost,
                    Condition::greater,
                    Condition::atLeast);

    @Test
    void noBatchWithAMatchingRowIsSkipped() {
        for (DataType type : RandomData.SCALARS) {
            int skipped = 0;
            for (int seed = 0; seed < 120; seed++) {
                RandomData data = new RandomData(seed);
                List<Object> values = values(data, type);
                RowBatch rows = rows(type, values, 2_000);
                Batch batch = encode(type, rows, data.pick(List.of(Compression.values())));
                for (int trial = 0; trial < 20; trial++) {
                    Filter filter = condition(data, type, values, 2).bind(schema(type));
                    if (BatchFilter.of(Optional.of(filter)).skips(batch)) {
                        skipped++;
                        RowMatcher matcher = new RowMatcher(filter, schema(type).columns());
                        assertThat(
                                        IntStream.range(0, rows.size())
                                                .filter(row -> matcher.matches(rows, row)))
                                .as("matching rows of %s with seed %d, trial %d", type, seed, trial)
                                .isEmpty();
                    }
                }
            }
            assertThat(skipped).as("batches of %s that were skipped", type).isGreaterThan(300);
        }
    }

    @Test
    void boundsAreTheExtremesAndThoseOfLongValuesEncloseThem() {
        for (DataType type : RandomData.SCALARS) {
            for (int seed = 0; seed < 120; seed++) {
                List<Object> values = values(new RandomData(seed), type);
                RowBatch rows = rows(type, values, 2_000);
                KeyEncoder encoder = new KeyEncoder(schema(type).columns(), List.of("value"));
                List<byte[]> keys =
                        IntStream.range(0, rows.size())
                                .filter(row -> !rows.column(0).isNull(row))
                                .mapToObj(row -> encoder.encode(rows, row))
                                .sorted(Arrays::compareUnsigned)
                                .toList();
                ValueBounds bounds =
                        Statistics.read(encode(type, rows, Compression.AUTO), Set.of(0)).get(0);

                String where = type + " with seed " + seed;
                assertThat(bounds.mayHaveNulls()).as(where).isEqualTo(keys.size() < rows.size());
                assertThat(bounds.mayHaveValues()).as(where).isEqualTo(!keys.isEmpty());
                if (!keys.isEmpty()) {
                    byte[] min = keys.get(0);
                    byte[] max = keys.get(keys.size() - 1);
                    assertThat(Arrays.compareUnsigned(bounds.min(), min))
                            .as(where)
                            .isBetween(
                                    min.length > Extremes.PREFIX_BYTES ? Integer.MIN_VALUE : 0, 0);
                    assertThat(
                                    bounds.max()
                                            .map(bound -> Arrays.compareUnsigned(bound, max))
                                            .orElse(1))
                            .as(where)
                            .isBetween(
                                    0, max.length > Extremes.PREFIX_BYTES ? Integer.MAX_VALUE : 0);
                }
            }
        }
    }

    @Test
    void statisticsNeverTakeMoreThanTheirShare() {
        List<Integer> columnsWithBounds = new ArrayList<>();
        for (int noise = 0; noise < 3_000; noise += 50) {
            RowBatch rows = rows(DataType.BIGINT, List.of(7L), noise);
            Batch batch = encode(DataType.BIGINT, rows, Compression.NONE);
            assertThat(batch.extension().remaining())
                    .isLessThanOrEqualTo(batch.length() / Statistics.SHARE);
            columnsWithBounds.add(Statistics.read(batch, Set.of(0, 1)).size());
        }
        assertThat(columnsWithBounds).isSorted().contains(0, 1, 2);
    }

    @Test
    void statisticsThatCannotBeUnderstoodSkipNothing() {
        BatchFilter eight =
                BatchFilter.of(
                        Optional.of(Condition.equal("value", 8L).bind(schema(DataType.BIGINT))));
        // The version, and the length of the first key.
        for (int at : List.of(0, 6)) {
            Batch batch =
                    encode(
                            DataType.BIGINT,
                            rows(DataType.BIGINT, List.of(7L), 2_000),
                            Compression.NONE);
            assertThat(eight.skips(batch)).isTrue();
            batch.extension().put(at, (byte) 0xFF);
            assertThat(eight.skips(batch)).isFalse();
        }
    }

    @Test
    void aFilterPastTheLimitsIsRefusedOnTheWireAndLoosenedBeforeIt() {
        Filter small = new Filter.IsNull(0);
        Filter deep =
                Stream.iterate(small, inner -> new Filter.AnyOf(List.of(inner)))
                        .skip(FilterLimits.MAX_DEPTH)
                        .findFirst()
                        .orElseThrow();
        Filter wide = new Filter.AnyOf(Collections.nCopies(FilterLimits.MAX_PARTS, small));
        Filter heavy =
                new Filter.Range(0, new byte[FilterLimits.MAX_VALUE_BYTES + 1], Optional.empty());
        for (Filter large : List.of(deep, wide, heavy)) {
            assertRefused(
                    () -> readFetch(new String(Json.write(large), StandardCharsets.UTF_8)),
                    ErrorCode.LIMIT_EXCEEDED,
                    "A filter may have");
            assertThat(FilterLimits.loosen(large)).isEmpty();
            assertThat(FilterLimits.loosen(new Filter.AllOf(List.of(large, small))))
                    .contains(new Filter.AllOf(List.of(small)));
        }
        FilterLimits.require(
                FilterLimits.loosen(new Filter.AllOf(Collections.nCopies(10_000, small)))
                        .orElseThrow());
        assertRefused(
                () -> readFetch("{\"is\":\"any\",\"parts\":[".repeat(100_000)),
                ErrorCode.CORRUPT,
                "nesting depth");
    }

    private static void readFetch(String filter) {
        String json =
                "{\"buckets\":[],\"schema_id\": 0, \"max_bytes\":1,\"max_bytes_for_bucket\":1,\"max_wait_millis\":0,\"direct_read\":false,\"filter\":"
                        + filter
                        + "}";
        Json.read(json.getBytes(StandardCharsets.UTF_8), DataMessages.Fetch.class, "A fetch");
    }

    /** Text and bytes often share a beginning that ends near where their bounds are cut. */
    private static List<Object> values(RandomData data, DataType type) {
        List<Object> values = data.column(type, data.pick(List.of(1, 2, 5, 40)));
        int shared = data.pick(List.of(0, 0, 7, 8, 15, 16));
        byte filler = data.pick(List.of((byte) 0, (byte) 0x7F, (byte) 0xFF));
        return values.stream()
                .<Object>map(
                        value -> {
                            if (type.equals(DataType.STRING) && value instanceof String text) {
                                return String.valueOf((char) (filler & 0x7F)).repeat(shared) + text;
                            }
                            if (type.equals(DataType.BYTES) && value instanceof byte[] bytes) {
                                byte[] longer = new byte[shared + bytes.length];
                                Arrays.fill(longer, filler);
                                System.arraycopy(bytes, 0, longer, shared, bytes.length);
                                return longer;
                            }
                            return value;
                        })
                .toList();
    }

    private static Condition condition(
            RandomData data, DataType type, List<Object> values, int depth) {
        int choice = data.random().nextInt(depth == 0 ? 8 : 10);
        if (choice >= 8) {
            List<Condition> parts =
                    RandomData.times(2, () -> condition(data, type, values, depth - 1));
            return choice == 8 ? Condition.allOf(parts) : Condition.anyOf(parts);
        }
        Object operand = choice < 5 ? data.pick(values) : data.value(type);
        if (operand == null
                || operand.equals(Double.NaN)
                || operand.equals(Float.NaN)
                || choice == 7) {
            return data.random().nextBoolean()
                    ? Condition.isNull("value")
                    : Condition.isNotNull("value");
        }
        if (choice == 0 && operand instanceof String text) {
            return Condition.startsWith(
                    "value", text.substring(0, data.random().nextInt(text.length() + 1)));
        }
        return data.pick(COMPARISONS).apply("value", operand);
    }

    private static Schema schema(DataType type) {
        return Schema.builder().column("value", type).column("noise", DataType.BYTES).build();
    }

    /** The noise makes the batch large enough to afford statistics. */
    private static RowBatch rows(DataType type, List<Object> values, int noiseBytes) {
        RowBatch rows = new RowBatch(schema(type).types());
        for (Object value : values) {
            byte[] noise = new byte[rows.size() == 0 ? noiseBytes : 0];
            new Random(1).nextBytes(noise);
            JavaValues.append(rows.column(0), type, value);
            JavaValues.append(rows.column(1), DataType.BYTES, noise);
            rows.finishRow(ChangeKind.INSERT);
        }
        return rows;
    }

    private static Batch encode(DataType type, RowBatch rows, Compression compression) {
        return Batch.read(
                ByteBuffer.wrap(BatchEncoder.forLog(schema(type), compression).encode(rows)));
    }
}
