package io.flusslite.common.table;

import static io.flusslite.common.Refusals.assertInvalid;
import static io.flusslite.common.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.RandomData;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.type.DataType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class TableDefinitionTest {
    @Test
    void theBucketKeyIsThePrimaryKeyLessThePartitionKeyUnlessItIsSet() {
        assertThat(define("id day name", "day", "").bucketKey()).containsExactly("id", "name");
        assertThat(define("id day name", "day", "name").bucketKey()).containsExactly("name");
        assertThat(define("", "day", "").bucketKey()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    # primary key | partition key | bucket key | message
                    idd           | ''            | ''         | Did you mean 'id'?
                    id id         | ''            | ''         | listed twice
                    tags          | ''            | ''         | Use scalar columns
                    ''            | tags          | ''         | cannot be in the partition key
                    id            | day           | ''         | must be part of the primary key
                    id            | ''            | name       | must be part of the primary key
                    id day        | day           | day        | share a column
                    day           | day           | ''         | not in the partition key
                    """)
    void keysThatContradictAreRefused(String primary, String partition, String bucket, String why) {
        assertInvalid(() -> define(primary, partition, bucket), why);
    }

    @Test
    void schemasNamesAndTypesAreChecked() {
        assertInvalid(() -> Schema.builder().build(), "1 to 4096");
        assertInvalid(
                () -> Schema.builder().column("a", DataType.INT).column("a", DataType.INT).build(),
                "'a' is listed twice");
        assertInvalid(
                () -> new Schema(0, RandomData.columns(List.of(DataType.INT)), List.of("c0")),
                "NOT NULL");
        assertInvalid(() -> new TablePath("db", "t$changelog"), "reserved");
        assertInvalid(() -> new TablePath("a\nb", "t"), "'a?b' cannot name a database");
        assertInvalid(() -> new TablePath("db", "t".repeat(201)), "1 to 200");
        assertInvalid(() -> DataType.decimal(39, 0), "1 to 38");
        assertInvalid(() -> DataType.decimal(5, 6), "scale 6");
        assertRefused(
                () -> Stream.iterate(DataType.INT, DataType::array).limit(34).toList(),
                ErrorCode.LIMIT_EXCEEDED,
                "32 levels");
    }

    @Test
    void compressionHasTwoNamesAndOursWins() {
        Schema schema = define("", "", "").schema();
        Map<String, String> options = new HashMap<>();
        assertThat(TableDefinition.of(schema, options).compression()).isEqualTo(Compression.AUTO);
        options.put("table.log.arrow.compression.type", "zstd");
        assertThat(TableDefinition.of(schema, options).compression()).isEqualTo(Compression.ZSTD);
        options.put("table.log.compression", "none");
        assertThat(TableDefinition.of(schema, options).compression()).isEqualTo(Compression.NONE);
    }

    @Test
    void aPartitionValueOfAnyTypeHasOneTextThatReadsBack() {
        RandomData data = new RandomData(1);
        for (Column column : RandomData.columns(RandomData.SCALARS)) {
            Map<String, Object> seen = new HashMap<>();
            for (Object value : RandomData.times(200, () -> data.value(column.type()))) {
                ColumnVector vector = RandomData.vector(column.type(), List.of(value));
                String text = PartitionValues.format(column, vector, 0);

                assertThat(PartitionValues.canonical(column, text)).isEqualTo(text);
                assertThat(seen.put(text, RandomData.comparable(value)))
                        .isIn(null, RandomData.comparable(value));
            }
        }
    }

    /** These texts are stored, and are a partition's identity. */
    static Stream<Arguments> partitionTexts() {
        DataType timestamp = DataType.scalar(DataType.Kind.TIMESTAMP, 3);
        DataType instant = DataType.scalar(DataType.Kind.TIMESTAMP_LTZ, 3);
        return Stream.of(
                Arguments.of(DataType.INT, "007", "7"),
                Arguments.of(DataType.BOOLEAN, "TRUE", "true"),
                Arguments.of(DataType.DOUBLE, "1e2", "100.0"),
                Arguments.of(DataType.decimal(5, 2), "1.5", "1.50"),
                Arguments.of(DataType.STRING, " a/b ", " a/b "),
                Arguments.of(DataType.BYTES, "0A", "0a"),
                Arguments.of(DataType.scalar(DataType.Kind.TIME, 0), "09:30", "09:30:00"),
                Arguments.of(timestamp, "2026-01-02T03:04", "2026-01-02 03:04:00"),
                Arguments.of(instant, "2026-01-02 03:04:05+01:00", "2026-01-02T02:04:05Z"));
    }

    @ParameterizedTest
    @MethodSource("partitionTexts")
    void whatAUserWritesBecomesTheOneText(DataType type, String written, String canonical) {
        Column column = RandomData.columns(List.of(type)).get(0);

        assertThat(PartitionValues.canonical(column, written)).isEqualTo(canonical);
    }

    @Test
    void impossiblePartitionValuesAreRefused() {
        TableDefinition table = define("", "day name", "");
        Column decimal = RandomData.columns(List.of(DataType.decimal(5, 2))).get(0);

        assertInvalid(() -> PartitionValues.canonical(table, List.of("x")), "one value for each");
        assertInvalid(() -> PartitionValues.canonical(table, List.of("x", "y")), "'day'", "DATE");
        assertInvalid(() -> PartitionValues.canonical(decimal, "1e999999999"), "is no value");
        assertRefused(
                () -> PartitionValues.canonical(table, List.of("2026-01-01", "n".repeat(1_025))),
                ErrorCode.LIMIT_EXCEEDED,
                "the limit is 1024");
    }

    private static TableDefinition define(String primary, String partition, String bucket) {
        Schema schema =
                Schema.builder()
                        .column("id", DataType.INT)
                        .column("day", DataType.DATE)
                        .column("name", DataType.STRING)
                        .column("tags", DataType.array(DataType.STRING))
                        .primaryKey(names(primary))
                        .build();
        Map<String, String> options = bucket.isEmpty() ? Map.of() : Map.of("bucket.key", bucket);
        return new TableDefinition(
                schema, List.of(names(partition)), options, Optional.empty(), Map.of());
    }

    private static String[] names(String text) {
        return text.isEmpty() ? new String[0] : text.split(" ");
    }
}
