package io.flusslite.testkit.rows;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;

class RowSetTest {
    record Point(int x, byte[] tag) {}

    static final class Bean {
        int[] sizes = {1, 2};
    }

    @Test
    void rowsWithoutAKeyArePairedByTheirLeadingFields() {
        RowSet expected =
                rows(
                        List.of("a", 1, 5),
                        List.of("a", 2, 5),
                        List.of("b", 10, 5),
                        List.of("b", 9, 5));
        RowSet actual =
                rows(
                        List.of("a", 1, 5),
                        List.of("a", 2, 6),
                        List.of("c", 1, 5),
                        List.of("c", 1, 5));

        assertThat(actual.differenceFrom(expected).describe(9))
                .containsExactly(
                        "key [a, 2]: expected [a, 2, 5], but was [a, 2, 6]",
                        "key [b, 9]: missing [b, 9, 5]",
                        "key [b, 10]: missing [b, 10, 5]",
                        "key [c, 1]: unexpected 2 times [c, 1, 5]");
        assertThat(actual.differenceFrom(expected).describe(1)).last().isEqualTo("and 3 more");
    }

    @Test
    void eachKeyMayBeAsInEitherReference() {
        List<RowSet> references =
                List.of(
                        rows(List.of(1, "new"), List.of(2, "new")),
                        rows(List.of(1, "old"), List.of(2, "old")));

        assertThat(
                        rows(List.of(1, "old"), List.of(2, "new"))
                                .differenceFromAll(references)
                                .isEmpty())
                .isTrue();
        assertThat(rows(List.of(1, "old")).differenceFromAll(references).describe(9))
                .containsExactly("key [2]: missing [2, new]");
    }

    @Test
    void rowsWithNoKeyAtAllMayMixTheReferencesButNotGoMissing() {
        List<RowSet> references = List.of(rows("a2", "b2"), rows("a1", "b1"));

        assertThat(rows("a1", "b2").differenceFromAll(references).isEmpty()).isTrue();
        assertThat(rows("b2").differenceFromAll(references).isEmpty()).isFalse();
        assertThat(rows("b2", "b2").differenceFromAll(references).isEmpty()).isFalse();
    }

    @Test
    void valuesCompareAndPrintByTheirContent() {
        Row value = Row.of(new Point(1, new byte[] {15}), new Bean(), Tuple2.of(null, "x"));
        Row same =
                Row.ofKind(
                        RowKind.DELETE,
                        new Point(1, new byte[] {15}),
                        new Bean(),
                        Tuple2.of(null, "x"));

        assertThat(Values.comparable(value))
                .isEqualTo(Values.comparable(same))
                .hasToString("[{x=1, tag=x'0f'}, {sizes=[1, 2]}, [null, x]]");
    }

    private static RowSet rows(Object... rows) {
        return RowSet.Counted.of(List.of(rows));
    }
}
