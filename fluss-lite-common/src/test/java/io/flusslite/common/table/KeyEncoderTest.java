package io.flusslite.common.table;

import static io.flusslite.common.Refusals.assertInvalid;
import static io.flusslite.common.Refusals.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.RandomData;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.type.DataType;
import io.flusslite.common.type.DataType.Kind;
import io.flusslite.common.type.Limits;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeyEncoderTest {
    @Test
    void byteOrderIsValueOrderAndNoKeyIsAPrefix() {
        RandomData data = new RandomData(1);
        for (DataType first : RandomData.SCALARS) {
            for (int trial = 0; trial < 500; trial++) {
                List<DataType> types = List.of(first, data.pick(RandomData.SCALARS));
                Object[] a = {data.value(first), data.value(types.get(1))};
                Object[] b = {trial % 4 == 0 ? a[0] : data.value(first), data.value(types.get(1))};
                int order = compare(a[0], b[0]) != 0 ? compare(a[0], b[0]) : compare(a[1], b[1]);
                byte[] keyA = key(types, a);
                byte[] keyB = key(types, b);

                assertThat(Integer.signum(Arrays.compareUnsigned(keyA, keyB)))
                        .as("%s and %s", Arrays.deepToString(a), Arrays.deepToString(b))
                        .isEqualTo(Integer.signum(order));
                assertThat(Arrays.mismatch(keyA, keyB))
                        .isLessThan(Math.min(keyA.length, keyB.length));
            }
        }
    }

    @Test
    void aKeyDecodesToItsValue() {
        RandomData data = new RandomData(2);
        for (DataType type : RandomData.SCALARS) {
            for (Object value : RandomData.times(200, () -> data.value(type))) {
                assertThat(KeyDecoder.decode(type, key(List.of(type), value)))
                        .as("%s", type)
                        .isEqualTo(value);
            }
        }
    }

    /** These bytes are stored. A change here makes existing tables unreadable. */
    static Stream<Arguments> storedKeys() {
        return Stream.of(
                Arguments.of(DataType.BOOLEAN, true, "81"),
                Arguments.of(DataType.TINYINT, -128, "00"),
                Arguments.of(DataType.SMALLINT, -1, "7fff"),
                Arguments.of(DataType.INT, 1, "80000001"),
                Arguments.of(DataType.BIGINT, 258, "8000000000000102"),
                Arguments.of(DataType.FLOAT, -1f, "407fffff"),
                Arguments.of(DataType.DOUBLE, -0.0, "7fffffffffffffff"),
                Arguments.of(DataType.DOUBLE, 0.0, "8000000000000000"),
                Arguments.of(DataType.DOUBLE, Double.NaN, "fff8000000000000"),
                Arguments.of(DataType.DOUBLE, Double.longBitsToDouble(-1), "fff8000000000000"),
                Arguments.of(DataType.decimal(5, 2), new BigDecimal("2.56"), "8000000000000100"),
                Arguments.of(
                        DataType.decimal(38, 0),
                        new BigDecimal(-2),
                        "7ffffffffffffffffffffffffffffffe"),
                Arguments.of(DataType.STRING, "", "0000"),
                Arguments.of(DataType.STRING, "a\0é", "6100ffc3a90000"),
                Arguments.of(DataType.DATE, LocalDate.parse("1969-12-31"), "7fffffff"),
                Arguments.of(DataType.scalar(Kind.TIME, 3), LocalTime.of(0, 0, 1), "800003e8"),
                Arguments.of(
                        DataType.scalar(Kind.TIMESTAMP, 3),
                        LocalDateTime.parse("1969-12-31T23:59:59.5"),
                        "7ffffffffffffe0c"),
                Arguments.of(
                        DataType.scalar(Kind.TIMESTAMP_LTZ, 9),
                        Instant.parse("1969-12-31T23:59:59.999999999Z"),
                        "7fffffffffffffff800f423f"));
    }

    @ParameterizedTest
    @MethodSource("storedKeys")
    void keyBytesNeverChange(DataType type, Object value, String hex) {
        assertThat(HexFormat.of().formatHex(key(List.of(type), value))).isEqualTo(hex);
    }

    /** Rows are stored by these numbers. A change here loses keys in existing tables. */
    @ParameterizedTest
    @CsvSource(
            textBlock =
                    """
                    0, a, 4, 1
                    1, a, 4, 0
                    2, a, 4, 3
                    1, a, 50000, 12414
                    -1, Zürich, 7, 1
                    42, order, 1000, 410
                    9223372036854775807, z, 50000, 7138
                    """)
    void bucketNumbersNeverChange(long id, String name, int bucketCount, int bucket) {
        List<DataType> types = List.of(DataType.BIGINT, DataType.STRING);

        assertThat(encoder(types).bucket(RandomData.row(types, id, name), 0, bucketCount))
                .isEqualTo(bucket);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 16, 1L << 32})
    void evenlySpacedKeysFillBucketsEvenly(long step) {
        List<DataType> types = List.of(DataType.BIGINT);
        KeyEncoder encoder = encoder(types);
        int[] counts = new int[16];
        for (long i = 0; i < 16_000; i++) {
            counts[encoder.bucket(RandomData.row(types, i * step), 0, counts.length)]++;
        }

        assertThat(Arrays.stream(counts)).allMatch(count -> Math.abs(count - 1_000) < 150);
    }

    @Test
    void aKeyMayBeAsLongAsTheLimitButNotLongerOrNull() {
        List<DataType> types = List.of(DataType.STRING);
        KeyEncoder encoder = encoder(types);
        String longest = "k".repeat(Limits.MAX_KEY_BYTES - 2);

        encoder.validate(RandomData.row(types, longest), 0);
        for (String tooLong : List.of(longest + "k", "\0".repeat(Limits.MAX_KEY_BYTES / 2))) {
            assertRefused(
                    () -> encoder.validate(RandomData.row(types, tooLong), 0),
                    ErrorCode.LIMIT_EXCEEDED,
                    "the limit is 65536");
        }
        assertInvalid(
                () -> encoder.validate(RandomData.row(types, (Object) null), 0), "'c0' is NULL");
    }

    private static KeyEncoder encoder(List<DataType> types) {
        List<Column> columns = RandomData.columns(types);
        return new KeyEncoder(columns, columns.stream().map(Column::name).toList());
    }

    private static byte[] key(List<DataType> types, Object... values) {
        return encoder(types).encode(RandomData.row(types, values), 0);
    }

    @SuppressWarnings("unchecked")
    private static int compare(Object a, Object b) {
        if (a instanceof String text) {
            return compare(text.getBytes(UTF_8), ((String) b).getBytes(UTF_8));
        }
        return a instanceof byte[] bytes
                ? Arrays.compareUnsigned(bytes, (byte[]) b)
                : ((Comparable<Object>) a).compareTo(b);
    }
}
