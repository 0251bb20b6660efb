package io.flusslite.common;

import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.JavaValues;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.table.Column;
import io.flusslite.common.type.DataType;
import io.flusslite.common.type.DataType.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Seeded types, and {@link JavaValues} that lean towards the edges of each. */
public final class RandomData {
    public static final List<DataType> SCALARS =
            List.of(
                    DataType.BOOLEAN,
                    DataType.TINYINT,
                    DataType.SMALLINT,
                    DataType.INT,
                    DataType.BIGINT,
                    DataType.FLOAT,
                    DataType.DOUBLE,
                    DataType.decimal(5, 2),
                    DataType.decimal(18, 0),
                    DataType.decimal(19, 4),
                    DataType.decimal(38, 38),
                    DataType.scalar(Kind.CHAR, 40),
                    DataType.STRING,
                    DataType.scalar(Kind.BINARY, 40),
                    DataType.BYTES,
                    DataType.DATE,
                    DataType.scalar(Kind.TIME, 0),
                    DataType.scalar(Kind.TIME, 3),
                    DataType.scalar(Kind.TIMESTAMP, 0),
                    DataType.scalar(Kind.TIMESTAMP, 3),
                    DataType.scalar(Kind.TIMESTAMP, 9),
                    DataType.scalar(Kind.TIMESTAMP_LTZ, 3),
                    DataType.scalar(Kind.TIMESTAMP_LTZ, 6));

    private static final List<String> ALPHABETS =
            List.of("a", "0123456789", "abcdefghijklmnopqrstuvwxyz ", "\0\1a", "aé漢\uFFFD\u007F");
    private static final double[] ODD_DOUBLES = {
        0.0,
        -0.0,
        Double.NaN,
        Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY,
        Double.MIN_VALUE,
        -Double.MAX_VALUE,
        Float.MAX_VALUE,
        -Float.MIN_VALUE
    };

    private final Random random;

    public RandomData(long seed) {
        random = new Random(seed * 0x9E3779B97F4A7C15L);
    }

    public Random random() {
        return random;
    }

    public <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** A type nested up to {@code depth} levels. */
    public DataType type(int depth) {
        return switch (depth == 0 ? 0 : random.nextInt(6)) {
            case 1 -> DataType.array(type(depth - 1));
            case 2 -> DataType.multiset(type(depth - 1));
            case 3 -> DataType.map(type(0), type(depth - 1));
            case 4 ->
                    DataType.row(
                            times(
                                    random.nextInt(4),
                                    () -> new DataType.Field("f", type(depth - 1))));
            default -> pick(SCALARS);
        };
    }

    /** Values that may be few or many, and null never, rarely, often or always. */
    public List<Object> column(DataType type, int rows) {
        double nullShare = pick(List.of(0.0, 0.0, 0.05, 0.6, 1.0));
        List<Object> pool = times(pick(List.of(1, 5, rows)), () -> value(type));
        return times(rows, () -> random.nextDouble() < nullShare ? null : pick(pool));
    }

    /** A value that is not null, though its parts may be. */
    public Object value(DataType type) {
        return switch (type.kind()) {
            case BOOLEAN -> random.nextBoolean();
            case TINYINT -> (byte) whole(Byte.SIZE);
            case SMALLINT -> (short) whole(Short.SIZE);
            case INT -> (int) whole(Integer.SIZE);
            case BIGINT -> whole(Long.SIZE);
            case FLOAT -> (float) real();
            case DOUBLE -> real();
            case DECIMAL -> decimal(type);
            case CHAR, VARCHAR -> text();
            case BINARY, VARBINARY -> bytes();
            case DATE -> LocalDate.ofEpochDay(whole(Integer.SIZE));
            case TIME -> LocalTime.ofSecondOfDay(random.nextInt(86_400)).plusNanos(nanos(type));
            case TIMESTAMP -> LocalDateTime.ofInstant(instant(type), ZoneOffset.UTC);
            case TIMESTAMP_LTZ -> instant(type);
            case ARRAY -> times(random.nextInt(4), () -> part(type.child(0)));
            case MULTISET -> map(type.child(0), () -> 1 + random.nextInt(9));
            case MAP -> map(type.child(0), () -> part(type.child(1)));
            case ROW -> type.fields().stream().map(field -> part(field.type())).toList();
        };
    }

    /** A form in which equal values are equal objects, although they hold byte arrays. */
    public static Object comparable(Object value) {
        if (value instanceof byte[] bytes) {
            return HexFormat.of().formatHex(bytes);
        }
        if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .map(entry -> comparable(Arrays.asList(entry.getKey(), entry.getValue())))
                    .toList();
        }
        return value instanceof List<?> list
                ? list.stream().map(RandomData::comparable).toList()
                : value;
    }

    public static ColumnVector vector(DataType type, List<?> values) {
        ColumnVector vector = ColumnVector.of(type);
        values.forEach(value -> JavaValues.append(vector, type, value));
        return vector;
    }

    /** The {@link #comparable} values of a vector. */
    public static Object contents(ColumnVector vector, DataType type) {
        return comparable(
                IntStream.range(0, vector.size())
                        .mapToObj(row -> JavaValues.get(vector, type, row))
                        .toList());
    }

    /** Columns c0, c1 and so on, whose ids are their positions. */
    public static List<Column> columns(List<DataType> types) {
        return IntStream.range(0, types.size())
                .mapToObj(i -> new Column(i, "c" + i, types.get(i), Optional.empty()))
                .toList();
    }

    /** A batch with one insert. */
    public static RowBatch row(List<DataType> types, Object... values) {
        RowBatch batch = new RowBatch(types);
        for (int i = 0; i < values.length; i++) {
            JavaValues.append(batch.column(i), types.get(i), values[i]);
        }
        batch.finishRow(ChangeKind.INSERT);
        return batch;
    }

    public static <T> List<T> times(int count, Supplier<T> next) {
        return Stream.generate(next).limit(count).toList();
    }

    private Object part(DataType type) {
        return random.nextInt(5) == 0 ? null : value(type);
    }

    private Map<Object, Object> map(DataType keyType, Supplier<Object> values) {
        Map<Object, Object> map = new LinkedHashMap<>();
        for (int i = random.nextInt(4); i > 0; i--) {
            map.put(part(keyType), values.get());
        }
        return map;
    }

    private long whole(int bits) {
        long any =
                switch (random.nextInt(8)) {
                    case 0 -> Long.MIN_VALUE;
                    case 1 -> Long.MAX_VALUE;
                    default -> random.nextLong() >> random.nextInt(bits);
                };
        return any >> (Long.SIZE - bits);
    }

    private double real() {
        return random.nextBoolean()
                ? ODD_DOUBLES[random.nextInt(ODD_DOUBLES.length)]
                : random.nextGaussian() * Math.pow(10, random.nextInt(-30, 30));
    }

    private BigDecimal decimal(DataType type) {
        BigInteger bound = BigInteger.TEN.pow(type.precision());
        BigInteger digits =
                random.nextInt(8) == 0
                        ? bound.subtract(BigInteger.ONE)
                        : new BigInteger(random.nextInt(130), random).mod(bound);
        return new BigDecimal(random.nextBoolean() ? digits : digits.negate(), type.scale());
    }

    private String text() {
        String alphabet = pick(ALPHABETS);
        StringBuilder text = new StringBuilder();
        for (int i = random.nextInt(pick(List.of(1, 4, 40))); i > 0; i--) {
            text.append(alphabet.charAt(random.nextInt(alphabet.length())));
        }
        return text.toString();
    }

    private byte[] bytes() {
        byte[] bytes = new byte[random.nextInt(pick(List.of(1, 4, 40)))];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) (random.nextBoolean() ? random.nextInt() : random.nextInt(-1, 2));
        }
        return bytes;
    }

    private Instant instant(DataType type) {
        return Instant.ofEpochSecond(whole(38), nanos(type));
    }

    private long nanos(DataType type) {
        long unit = BigInteger.TEN.pow(9 - type.precision()).longValue();
        return (random.nextBoolean() ? 999_999_999 : random.nextInt(1_000_000_000)) / unit * unit;
    }
}
