package io.flusslite.server.http;

import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Which part of a list a call asks for, by its {@code search}, {@code offset} and {@code limit}.
 */
record Paging(String search, int offset, int limit) {
    private static final int DEFAULT_LIMIT = 50;

    /** Some of the {@code total} items that match. */
    record Page<T>(int total, int offset, List<T> items) {
        <U> Page<U> map(Function<T, U> change) {
            return new Page<>(total, offset, items.stream().map(change).toList());
        }
    }

    static Paging of(Call call, int maxLimit) {
        return new Paging(
                call.arguments().getOrDefault("search", "").toLowerCase(Locale.ROOT),
                (int) call.number("offset", 0, Integer.MAX_VALUE).orElse(0),
                (int) call.number("limit", 1, maxLimit).orElse(DEFAULT_LIMIT));
    }

    /** The page, of the items whose text has the search in it, in any case. */
    <T> Page<T> cut(Stream<T> items, Function<T, String> text) {
        List<T> found =
                items.filter(
                                item ->
                                        search.isEmpty()
                                                || text.apply(item)
                                                        .toLowerCase(Locale.ROOT)
                                                        .contains(search))
                        .toList();
        return new Page<>(found.size(), offset, found.stream().skip(offset).limit(limit).toList());
    }
}
