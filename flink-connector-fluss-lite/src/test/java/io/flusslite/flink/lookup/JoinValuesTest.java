package io.flusslite.flink.lookup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.flusslite.common.table.Column;
import io.flusslite.common.table.Schema;
import io.flusslite.common.type.DataType;
import io.flusslite.flink.row.FlinkTypes;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class JoinValuesTest {
    static Stream<Arguments> constants() {
        DataType money = DataType.decimal(4, 2);
        DataType seconds = DataType.scalar(DataType.Kind.TIMESTAMP, 0);
        return Stream.of(
                arguments(DataType.BIGINT, 7, 7L),
                arguments(DataType.INT, 7L, 7),
                arguments(DataType.INT, (1L << 32) + 7, null),
                arguments(DataType.INT, decimal("7.0", 2), 7),
                arguments(DataType.INT, decimal("7.5", 2), null),
                arguments(DataType.INT, Double.NaN, null),
                arguments(DataType.INT, null, null),
                arguments(DataType.DOUBLE, decimal("0.1", 1), 0.1),
                arguments(DataType.DOUBLE, -0.0, -0.0),
                arguments(money, 7, decimal("7.00", 4)),
                arguments(money, decimal("7.001", 4), null),
                arguments(money, 100, null),
                arguments(
                        seconds,
                        TimestampData.fromEpochMillis(-1_000),
                        TimestampData.fromEpochMillis(-1_000)),
                arguments(seconds, TimestampData.fromEpochMillis(-999), null),
                arguments(DataType.scalar(DataType.Kind.TIME, 0), 1_500, null));
    }

    @ParameterizedTest
    @MethodSource("constants")
    void aValueFitsItsColumnExactlyOrMatchesNothing(DataType type, Object given, Object held) {
        assertThat(new JoinValues(columns(type)).fit(GenericRowData.of(given)))
                .isEqualTo(Optional.ofNullable(held).map(value -> GenericRowData.of(value)));
    }

    @Test
    void aValueOfAnotherKindIsRefused() {
        RowData text = GenericRowData.of(StringData.fromString("7"));
        assertThatThrownBy(() -> new JoinValues(columns(DataType.INT)).fit(text))
                .hasStackTraceContaining("Column 'k' has type INT, and cannot be looked up by '7'");
    }

    @Test
    void nestedValuesCompareByContentInAnyForm() {
        List<Column> columns =
                columns(
                        FlinkTypes.fromFlink(
                                new MapType(
                                        new IntType(),
                                        RowType.of(new ArrayType(new VarBinaryType(9))))));
        IntFunction<RowData> row =
                last ->
                        GenericRowData.of(
                                new GenericMapData(
                                        Map.of(
                                                1,
                                                GenericRowData.of(
                                                        new GenericArrayData(
                                                                new Object[] {
                                                                    null, new byte[] {(byte) last}
                                                                })))));
        RowData binary =
                new RowDataSerializer(FlinkTypes.rowType(columns)).toBinaryRow(row.apply(1));
        FieldValues values = new FieldValues(columns, columns);

        assertThat(values.of(binary))
                .isEqualTo(values.of(row.apply(1)))
                .isNotEqualTo(values.of(row.apply(2)));
    }

    private static List<Column> columns(DataType type) {
        return Schema.builder().column("k", type).build().columns();
    }

    private static DecimalData decimal(String text, int precision) {
        BigDecimal value = new BigDecimal(text);
        return DecimalData.fromBigDecimal(value, precision, value.scale());
    }
}
