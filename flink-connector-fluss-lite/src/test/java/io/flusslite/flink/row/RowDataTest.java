package io.flusslite.flink.row;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.column.BytesVector;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.JavaValues;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.Schema;
import io.flusslite.common.type.DataType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryMapData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;

/** Views and the encoder, against {@link JavaValues} and Flink's own serializer. */
class RowDataTest {
    private static final int ROWS = 20;

    @RepeatedTest(30) // The repetition number is the seed.
    void rowsSurviveEachOfFlinksForms(RepetitionInfo run) {
        Random random = new Random(run.getCurrentRepetition());
        List<Column> columns = columns(FlinkTypesTest.TYPES.toArray(String[]::new));
        List<DataType> types = Column.types(columns);
        RowBatch original = new RowBatch(types);
        for (int row = 0; row < ROWS; row++) {
            for (int i = 0; i < types.size(); i++) {
                JavaValues.append(original.column(i), types.get(i), value(types.get(i), random));
            }
            original.finishRow(ChangeKind.ofCode(random.nextInt(4)));
        }
        RowType rowType = FlinkTypes.rowType(columns);
        RowDataSerializer serializer = new RowDataSerializer(rowType);
        RowDataView view = new RowDataView(original, rowType);

        List<UnaryOperator<RowData>> forms =
                List.of(row -> row, serializer::copy, serializer::toBinaryRow);
        for (UnaryOperator<RowData> form : forms) {
            RowBatch copy = new RowBatch(types);
            for (int row = 0; row < ROWS; row++) {
                RowData data = form.apply(view.moveTo(row));
                new RowDataEncoder(columns).encode(data, copy);
                copy.finishRow(FlinkTypes.changeKind(data.getRowKind()));
                assertThat(copy.kind(row)).isEqualTo(original.kind(row));
                assertThat(comparable(JavaValues.row(copy, types, row)))
                        .isEqualTo(comparable(JavaValues.row(original, types, row)));
            }
        }
    }

    @Test
    void valuesStayValidWhenTheViewMovesOn() {
        List<Column> columns = columns("STRING", "ARRAY<INT>", "MAP<INT, INT>");
        RowBatch batch = new RowBatch(Column.types(columns));
        for (int row = 0; row < 2; row++) {
            List<Object> values = List.of("row " + row, List.of(row, 7), Map.of(row, row));
            for (int i = 0; i < values.size(); i++) {
                JavaValues.append(batch.column(i), columns.get(i).type(), values.get(i));
            }
            batch.finishRow(ChangeKind.INSERT);
        }
        RowDataView view = new RowDataView(batch, FlinkTypes.rowType(columns)).moveTo(0);
        StringData text = view.getString(0);
        ArrayData array = view.getArray(1);
        MapData map = view.getMap(2);

        assertThat(view.moveTo(1)).hasToString("+I(row 1,[1, 7],{1=1})");
        assertThat(text).isEqualTo(StringData.fromString("row 0"));
        assertThat(array.toIntArray()).containsExactly(0, 7);
        assertThat(view.getMap(2)).isInstanceOf(BinaryMapData.class);
        assertThat(map.keyArray().toIntArray()).containsExactly(0);
    }

    @Test
    void everyNanIsOneKey() {
        Schema schema = Schema.builder().column("k", DataType.DOUBLE).primaryKey("k").build();
        RowKeys keys = new RowKeys(schema, schema.primaryKey());

        assertThat(keys.key(GenericRowData.of(Double.longBitsToDouble(0xFFF8_0000_0000_0123L))))
                .isEqualTo(keys.key(GenericRowData.of(Double.NaN)));
        assertThat(keys.key(GenericRowData.of(0.0)))
                .isNotEqualTo(keys.key(GenericRowData.of(-0.0)));
    }

    @Test
    void aDecimalOfAnotherScaleIsRescaledOrRefused() {
        assertThat(encode("DECIMAL(5, 2)", decimal("1.5"))).isEqualTo(new BigDecimal("1.50"));
        assertThatThrownBy(() -> encode("DECIMAL(5, 2)", decimal("1.555")))
                .hasMessageContainingAll("Column 'c0'", "1.555", "DECIMAL(5, 2)");
        assertThatThrownBy(() -> encode("DECIMAL(5, 2)", decimal("1234.56")))
                .hasMessageContaining("1234.56");
    }

    @Test
    void timesAreCutDownToTheirPrecision() {
        Instant fine = Instant.parse("1969-12-31T23:59:59.987654321Z");
        for (int precision = 0; precision <= 9; precision++) {
            int step = (int) Math.pow(10, 9 - precision);
            Instant cut = Instant.ofEpochSecond(-1, fine.getNano() - fine.getNano() % step);
            TimestampData value = TimestampData.fromInstant(fine);
            assertThat(encode("TIMESTAMP(" + precision + ") WITH LOCAL TIME ZONE", value))
                    .isEqualTo(cut);
            assertThat(encode("TIMESTAMP(" + precision + ")", value))
                    .isEqualTo(LocalDateTime.ofInstant(cut, ZoneOffset.UTC));
        }
        assertThat(encode("TIME(0)", 1_987)).isEqualTo(LocalTime.parse("00:00:01"));
        assertThat(encode("TIME(2)", 1_987)).isEqualTo(LocalTime.parse("00:00:01.98"));
    }

    @Test
    void aRowOfAnotherShapeIsNamed() {
        assertThatThrownBy(() -> encode("BIGINT", 1))
                .hasMessageContainingAll("Column 'c0' has type BIGINT", "Integer");
        assertThatThrownBy(() -> encode("INT", 1, 2)).hasMessageContaining("2 fields");
        assertThat(encode("INT NOT NULL", (Object) null)).isNull();
    }

    private static Object encode(String type, Object... fields) {
        List<Column> columns = columns(type);
        RowBatch batch = new RowBatch(Column.types(columns));
        new RowDataEncoder(columns).encode(GenericRowData.of(fields), batch);
        return JavaValues.get(batch.column(0), columns.get(0).type(), 0);
    }

    private static DecimalData decimal(String text) {
        BigDecimal value = new BigDecimal(text);
        return DecimalData.fromBigDecimal(value, value.precision(), value.scale());
    }

    private static List<Column> columns(String... types) {
        Schema.Builder schema = Schema.builder();
        for (int i = 0; i < types.length; i++) {
            schema.column("c" + i, FlinkTypes.fromFlink(FlinkTypesTest.parse(types[i])));
        }
        return schema.build().columns();
    }

    /** Replaces byte arrays, at any depth, with what has an equals. */
    private static Object comparable(Object value) {
        if (value instanceof List<?> list) {
            return list.stream().map(RowDataTest::comparable).toList();
        } else if (value instanceof Map<?, ?> map) {
            return comparable(
                    List.of(new ArrayList<>(map.keySet()), new ArrayList<>(map.values())));
        }
        return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
    }

    private static Object value(DataType type, Random random) {
        if (type.nullable() && random.nextInt(5) == 0) {
            return null;
        }
        Instant instant = Instant.ofEpochSecond(random.nextInt(), random.nextInt(1_000_000_000));
        byte[] bytes = new byte[random.nextInt(20)]; // Flink stores up to 7 bytes in another way.
        random.nextBytes(bytes);
        Map<Object, Object> map = new LinkedHashMap<>();
        return switch (type.kind()) {
            case BOOLEAN -> random.nextBoolean();
            case TINYINT -> (byte) random.nextInt();
            case SMALLINT -> (short) random.nextInt();
            case INT -> random.nextInt();
            case BIGINT -> random.nextLong();
            case FLOAT -> Float.intBitsToFloat(random.nextInt());
            case DOUBLE -> Double.longBitsToDouble(random.nextLong());
            case DECIMAL -> BigDecimal.valueOf(random.nextLong() / 10, type.scale());
            case CHAR, VARCHAR -> new String(bytes, StandardCharsets.ISO_8859_1);
            case BINARY, VARBINARY -> bytes;
            case DATE -> LocalDate.ofInstant(instant, ZoneOffset.UTC);
            case TIME -> LocalTime.ofInstant(instant, ZoneOffset.UTC);
            case TIMESTAMP -> LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
            case TIMESTAMP_LTZ -> instant;
            case ARRAY ->
                    Stream.generate(() -> value(type.child(0), random))
                            .limit(random.nextInt(4))
                            .toList();
            case MAP, MULTISET -> {
                DataType values =
                        type.fields().size() == 2 ? type.child(1) : DataType.INT.notNull();
                for (int i = random.nextInt(4); i > 0; i--) {
                    map.put(value(type.child(0), random), value(values, random));
                }
                yield map;
            }
            case ROW -> type.fields().stream().map(field -> value(field.type(), random)).toList();
        };
    }

    @Test
    void aDecimalWithMoreDigitsThanItsTypeIsCorruptAndNotNull() {
        RowBatch batch = new RowBatch(List.of(io.flusslite.common.type.DataType.decimal(20, 0)));
        ((BytesVector) batch.column(0)).append(BigInteger.TEN.pow(20).toByteArray());
        batch.finishRow(ChangeKind.INSERT);
        RowData row = new RowDataView(batch, RowType.of(new DecimalType(20, 0))).moveTo(0);

        assertThatThrownBy(() -> row.getDecimal(0, 20, 0))
                .hasMessageContaining("more digits than its type, DECIMAL(20, 0)");
    }
}
