package io.flusslite.bench.data;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class DataSetTest {
    @Test
    void theNextVersionChangesTheValuesOfEveryKey() {
        DataSet data = RandomRows.generate(101);
        Map<Long, Long> first = accountsByKey(data.version(0));
        Map<Long, Long> second = accountsByKey(data.version(1));
        assertThat(first).hasSize(101).containsOnlyKeys(second.keySet());
        first.forEach((key, account) -> assertThat(second.get(key)).isNotEqualTo(account));
    }

    private static Map<Long, Long> accountsByKey(List<Row> rows) {
        return rows.stream().collect(Collectors.toMap(r -> r.numbers()[0], r -> r.numbers()[1]));
    }
}
