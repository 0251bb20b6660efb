package io.flusslite.common.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.Refusals;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TablePathTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
        db.t            | db  | t
        my-db.two words | my-db | two words
        `a.b`.t         | a.b | t
        db.`x``y.z`     | db  | x`y.z
        """)
    void parsesADottedName(String text, String database, String table) {
        assertThat(TablePath.parse(text)).isEqualTo(new TablePath(database, table));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "t", "db.", ".t", "a.b.c", "`db.t`", "db.`t"})
    void refusesAnyOther(String text) {
        Refusals.assertInvalid(() -> TablePath.parse(text), "DATABASE.TABLE");
    }
}
