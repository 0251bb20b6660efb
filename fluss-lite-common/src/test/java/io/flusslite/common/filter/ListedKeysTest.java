package io.flusslite.common.filter;

import static io.flusslite.common.filter.Condition.equal;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.Refusals;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.table.Schema;
import io.flusslite.common.type.DataType;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ListedKeysTest {
    private static final Schema SCHEMA =
            Schema.builder()
                    .column("v", DataType.INT)
                    .column("b", DataType.INT)
                    .column("a", DataType.INT)
                    .primaryKey("a", "b")
                    .build();

    @Test
    void anOrOfWholeKeysListsThoseAndNotTheirCombinations() {
        List<List<Object>> keys =
                IntStream.range(0, 300).mapToObj(i -> List.<Object>of(i, -i)).toList();

        assertThat(
                        keys(
                                Condition.anyOf(
                                        keys.stream()
                                                .map(
                                                        key ->
                                                                equal("a", key.get(0))
                                                                        .and(
                                                                                equal(
                                                                                        "b",
                                                                                        key.get(
                                                                                                1))))
                                                .toList())))
                .contains(keys);
    }

    @Test
    void nothingIsListedIfAKeyIsOpenOrAnotherColumnMatters() {
        Condition key = equal("a", 1).and(equal("b", 2));

        assertThat(keys(equal("a", 1))).isEmpty();
        assertThat(keys(key.or(equal("a", 3)))).isEmpty();
        assertThat(keys(key.and(equal("v", 0)))).isEmpty();
        assertThat(keys(key.and(Condition.isNull("v")))).isEmpty();
        assertThat(keys(key.and(Condition.greater("a", 1)))).contains(List.of());
    }

    @Test
    void tooManyKeysAreRefused() {
        List<Integer> values = IntStream.range(0, 101).boxed().toList();

        Refusals.assertRefused(
                () -> keys(Condition.in("a", values).and(Condition.in("b", values))),
                ErrorCode.LIMIT_EXCEEDED,
                "more than 10000 keys");
    }

    private static Optional<List<List<Object>>> keys(Condition condition) {
        return ListedKeys.of(SCHEMA, condition.bind(SCHEMA));
    }
}
