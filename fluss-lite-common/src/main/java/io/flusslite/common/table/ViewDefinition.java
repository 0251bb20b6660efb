package io.flusslite.common.table;

import io.flusslite.common.error.FlussLiteException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * A stored query. The server keeps it and does not read it.
 *
 * @param query as it was written
 * @param expandedQuery with every name in full, so that it means the same in any session
 */
public record ViewDefinition(
        List<Field> fields,
        String query,
        String expandedQuery,
        Optional<String> comment,
        Map<String, String> options) {

    /**
     * A column of the result. Its type is SQL text, since it need not be one that a table can
     * store.
     */
    public record Field(String name, String type, Optional<String> comment) {}

    public ViewDefinition {
        fields = List.copyOf(fields);
        options = Collections.unmodifiableMap(new TreeMap<>(options));
        if (query.isBlank() || expandedQuery.isBlank()) {
            throw FlussLiteException.invalid("A view needs a query. Give its SQL text.");
        }
    }
}
