package io.flusslite.common.column;

import static io.flusslite.common.Refusals.assertInvalid;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.RandomData;
import io.flusslite.common.type.DataType;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ColumnVectorTest {
    @Test
    void selectingAndTruncatingActAsOnAList() {
        for (int seed = 0; seed < 300; seed++) {
            RandomData data = new RandomData(seed);
            DataType type = data.type(3);
            List<Object> values = data.column(type, 30);
            ColumnVector source = RandomData.vector(type, values);
            ColumnVector vector = ColumnVector.of(type);
            List<Object> model = new ArrayList<>();
            for (int step = 0; step < 4; step++) {
                int[] rows = data.random().ints(20, 0, values.size()).toArray();
                vector.appendSelected(source, rows, 3, 18);
                Arrays.stream(rows, 3, 18).forEach(row -> model.add(values.get(row)));
                int kept = data.random().nextInt(model.size() + 1);
                vector.truncate(kept);
                model.subList(kept, model.size()).clear();
            }

            assertThat(RandomData.contents(vector, type))
                    .as("seed %d, %s", seed, type)
                    .isEqualTo(RandomData.comparable(model));
            assertThat(vector.memoryBytes())
                    .isEqualTo(RandomData.vector(type, model).memoryBytes());
        }
    }

    @Test
    void truncatingRemovesAValueThatWasOnlyBegun() {
        DataType type = DataType.array(DataType.array(DataType.INT));
        ColumnVector vector = RandomData.vector(type, List.of(List.of(List.of(1))));
        List<?> halfWrong = List.of(List.of(2), Arrays.asList(null, "three"));

        assertInvalid(() -> JavaValues.append(vector, type, halfWrong), "three", "INT");
        vector.truncate(1);
        JavaValues.append(vector, type, List.of(List.of(4, 5)));

        assertThat(RandomData.contents(vector, type))
                .isEqualTo(List.of(List.of(List.of(1)), List.of(List.of(4, 5))));
    }

    static Stream<Arguments> misfits() {
        return Stream.of(
                Arguments.of(DataType.TINYINT, 128),
                Arguments.of(DataType.INT, Integer.MIN_VALUE - 1L),
                Arguments.of(DataType.BIGINT, 1.0),
                Arguments.of(DataType.STRING, 1),
                Arguments.of(DataType.decimal(5, 2), new BigDecimal("1000")),
                Arguments.of(DataType.decimal(5, 2), new BigDecimal("0.001")),
                Arguments.of(DataType.DATE, LocalDate.MAX),
                Arguments.of(DataType.scalar(DataType.Kind.TIMESTAMP_LTZ, 9), Instant.MAX),
                Arguments.of(DataType.row(List.of()), List.of(1)));
    }

    @ParameterizedTest
    @MethodSource("misfits")
    void aValueThatDoesNotFitIsRefusedWithItsType(DataType type, Object value) {
        assertInvalid(() -> RandomData.vector(type, List.of(value)), "does not fit type " + type);
    }

    @Test
    void timesBefore1970AreCutTowardsThePast() {
        DataType type = DataType.scalar(DataType.Kind.TIMESTAMP, 3);
        LocalDateTime time = LocalDateTime.parse("1969-12-31T23:59:59.999999999");

        assertThat(((LongVector) RandomData.vector(type, List.of(time))).get(0)).isEqualTo(-1);
    }
}
