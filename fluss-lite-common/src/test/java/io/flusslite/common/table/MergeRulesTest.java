package io.flusslite.common.table;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.type.DataType;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MergeRulesTest {
    private static final Schema SCHEMA =
            Schema.builder()
                    .column("id", DataType.INT)
                    .column("n", DataType.INT)
                    .column("word", DataType.STRING)
                    .column("must", DataType.INT.notNull())
                    .primaryKey("id")
                    .build();

    @ParameterizedTest(name = "{1} {2}")
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
            aggregation | fields.n.agg                            | rbm32  | rbm32, which is not supported
            aggregation | fields.n.agg                            | avg    | expected one of
            aggregation | fields.word.agg                         | sum    | 'word' has type STRING, but sum
            aggregation | fields.id.agg                           | sum    | is in the primary key
            aggregation | fields.wurd.agg                         | max    | Did you mean 'fields.word.agg'?
            aggregation | fields.word.listagg.delimiter           | ;      | fits no column and its function
            aggregation | table.merge-engine.versioned.ver-column | n      | = 'versioned'
            first_row   | fields.n.agg                            | sum    | = 'aggregation'
            versioned   | table.merge-engine.versioned.ver-column | absent | no column 'absent'
            versioned   | table.merge-engine.versioned.ver-column | word   | cannot be the version
            versioned   | table.merge-engine.versioned.ver-column | id     | cannot be the version
            """)
    void optionsThatDoNotFitAreRefused(String engine, String key, String value, String message) {
        assertThatThrownBy(
                        () ->
                                TableDefinition.of(
                                        SCHEMA, Map.of("table.merge-engine", engine, key, value)))
                .hasMessageContaining(message);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
            n must         | 'id', which is in the primary key
            id n           | 'must', which is NOT NULL
            id must        | 'n', which is the version
            id n n must    | name one twice
            id n must wurd | Did you mean 'word'?
            """)
    void columnListsThatDoNotFitAreRefused(String columns, String message) {
        TableDefinition definition =
                TableDefinition.of(
                        SCHEMA,
                        Map.of(
                                "table.merge-engine",
                                "versioned",
                                "table.merge-engine.versioned.ver-column",
                                "n"));
        TableInfo table = new TableInfo(1, new TablePath("db", "t"), definition, 1, 0);
        assertThatThrownBy(() -> WrittenColumns.named(table, List.of(columns.split(" ", -1))))
                .hasMessageContaining(message);
    }
}
