package io.flusslite.bench.data;

import java.util.List;
import java.util.stream.Stream;

/**
 * A data set's columns: first the numbers, then the texts.
 *
 * @param keyColumns how many of the first numbers form the primary key, where a table has one
 */
public record Layout(List<NumberColumn> numbers, List<String> texts, int keyColumns) {
    /** A column that is not text. */
    public record NumberColumn(String name, NumberType type) {}

    public int width() {
        return numbers.size() + texts.size();
    }

    public List<String> names() {
        return Stream.concat(numbers.stream().map(NumberColumn::name), texts.stream()).toList();
    }

    public NumberType[] numberTypes() {
        return numbers.stream().map(NumberColumn::type).toArray(NumberType[]::new);
    }

    public String[] key() {
        return numbers.stream().limit(keyColumns).map(NumberColumn::name).toArray(String[]::new);
    }
}
