package io.flusslite.common.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.column.JavaValues;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.json.Json;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.KeyEncoder;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.type.DataType;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FilterTest {
    private static final Schema SCHEMA =
            Schema.builder()
                    .column("day", DataType.INT)
                    .column("shop", DataType.STRING)
                    .column("item", DataType.BIGINT)
                    .column("weight", DataType.DOUBLE)
                    .column("price", DataType.decimal(5, 2))
                    .column("at", DataType.scalar(DataType.Kind.TIMESTAMP, 0))
                    .primaryKey("day", "shop", "item")
                    .build();
    private static final TableInfo TABLE =
            new TableInfo(
                    7,
                    new TablePath("db", "t"),
                    new TableDefinition(
                            SCHEMA,
                            List.of("day"),
                            Map.of("bucket.key", "shop"),
                            Optional.empty(),
                            Map.of()),
                    64,
                    0);
    private static final Partition NINTH = new Partition(3, List.of("9"));

    @Test
    void numbersCompareAsInJava() {
        List<Double> numbers =
                List.of(
                        Double.NEGATIVE_INFINITY,
                        -1.5,
                        -Double.MIN_VALUE,
                        -0.0,
                        0.0,
                        Double.MIN_VALUE,
                        2.0,
                        Double.POSITIVE_INFINITY);
        for (double operand : numbers) {
            for (double value : Stream.concat(numbers.stream(), Stream.of(Double.NaN)).toList()) {
                assertThat(
                                Stream.of(
                                                Condition.less("weight", operand),
                                                Condition.atMost("weight", operand),
                                                Condition.equal("weight", operand),
                                                Condition.notEqual("weight", operand),
                                                Condition.atLeast("weight", operand),
                                                Condition.greater("weight", operand))
                                        .map(condition -> matches(condition, "weight", value)))
                        .as("%s against %s", value, operand)
                        .containsExactly(
                                value < operand,
                                value <= operand,
                                value == operand,
                                value != operand,
                                value >= operand,
                                value > operand);
            }
        }
    }

    @Test
    void prefixesAreThoseOfText() {
        List<String> texts =
                List.of("", "\0", "\0\0", "a", "a\0", "a\0b", "ab", "aé", "a\uD83D\uDE00", "b");
        for (String prefix : texts) {
            for (String text : texts) {
                assertThat(matches(Condition.startsWith("shop", prefix), "shop", text))
                        .as("'%s' by '%s'", text, prefix)
                        .isEqualTo(text.startsWith(prefix));
            }
        }
    }

    @Test
    void nullSatisfiesOnlyItsOwnTest() {
        assertThat(
                        Stream.of(
                                        Condition.isNull("weight"),
                                        Condition.isNotNull("weight"),
                                        Condition.notEqual("weight", 1.0))
                                .map(condition -> matches(condition, "weight", null)))
                .containsExactly(true, false, false);
    }

    @Test
    void aValueThatItsColumnCannotHoldExactlyIsRefused() {
        for (Condition condition :
                List.of(
                        Condition.less("day", 1L << 40),
                        Condition.less("price", new BigDecimal("1.005")),
                        Condition.less("at", LocalDateTime.of(2030, 1, 1, 0, 0, 0, 500)),
                        Condition.equal("shop", 7))) {
            assertThatThrownBy(() -> condition.bind(SCHEMA)).hasMessageStartingWith("Column '");
        }
    }

    @Test
    void partitionsCompareByTheirType() {
        assertThat(select(Condition.less("day", 10)).includes(NINTH)).isTrue();
        assertThat(select(Condition.atLeast("day", 10)).includes(NINTH)).isFalse();
        assertThat(
                        select(Condition.atLeast("day", 10).or(Condition.equal("item", 1)))
                                .includes(NINTH))
                .isTrue();
    }

    @Test
    void listedValuesGiveTheBucketsAndKeysThatAWriterWouldUse() {
        Selection selection =
                select(
                        Condition.in("shop", List.of("mill", "dock"))
                                .and(Condition.equal("item", 5)));
        List<Column> key = SCHEMA.select(SCHEMA.primaryKey());
        RowBatch rows = new RowBatch(Column.types(key));
        for (String shop : List.of("dock", "mill")) {
            List<Object> values = List.of(9, shop, 5L);
            IntStream.range(0, 3)
                    .forEach(
                            i ->
                                    JavaValues.append(
                                            rows.column(i), key.get(i).type(), values.get(i)));
        }
        KeyEncoder whole = new KeyEncoder(key, SCHEMA.primaryKey());
        KeyEncoder shop = new KeyEncoder(key, List.of("shop"));

        assertThat(selection.isByKey()).isTrue();
        assertThat(selection.keyPrefixes(NINTH))
                .containsExactly(whole.encode(rows, 0), whole.encode(rows, 1));
        assertThat(selection.buckets(NINTH))
                .map(BucketId::bucket)
                .containsExactlyInAnyOrder(shop.bucket(rows, 0, 64), shop.bucket(rows, 1, 64));
    }

    @Test
    void otherFiltersNeedAScan() {
        List<String> many =
                IntStream.rangeClosed(0, Selection.MAX_KEYS).mapToObj(i -> "s" + i).toList();
        for (Condition condition :
                List.of(
                        Condition.equal("day", 9),
                        Condition.equal("item", 5),
                        Condition.equal("shop", "a").or(Condition.equal("item", 5)),
                        Condition.in("shop", many))) {
            assertThat(select(condition).isByKey()).isFalse();
            assertThat(select(condition).buckets(NINTH)).hasSize(64);
        }
    }

    private static Selection select(Condition condition) {
        return new Selection(TABLE, condition.bind(SCHEMA));
    }

    private static boolean matches(Condition condition, String name, Object value) {
        List<Column> layout = SCHEMA.select(List.of(name));
        RowBatch batch = new RowBatch(Column.types(layout));
        JavaValues.append(batch.column(0), layout.get(0).type(), value);
        return new RowMatcher(
                        Json.read(Json.write(condition.bind(SCHEMA)), Filter.class, "A filter"),
                        layout)
                .matches(batch, 0);
    }
}
