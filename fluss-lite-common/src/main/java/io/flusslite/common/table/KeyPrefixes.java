package io.flusslite.common.table;

import static java.util.stream.Collectors.joining;

import io.flusslite.common.error.FlussLiteException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The sets of columns by which a primary-key table finds rows without a scan. Each names one
 * bucket, and one range of keys within it: it has the whole partition key, and enough of the
 * primary key's other columns, from the first on, to cover the bucket key.
 */
public final class KeyPrefixes {
    private KeyPrefixes() {}

    /** Shortest first, each in the primary key's order. The last is that key. None for a log. */
    public static List<List<String>> of(TableDefinition table) {
        List<String> key = table.schema().primaryKey();
        Set<String> given = new HashSet<>(table.partitionKey());
        List<List<String>> prefixes = new ArrayList<>();
        for (String column : key) {
            if (given.add(column) && given.containsAll(table.bucketKey())) {
                prefixes.add(key.stream().filter(given::contains).toList());
            }
        }
        return List.copyOf(prefixes);
    }

    /** The longest one that has only some of {@code columns}. */
    public static Optional<List<String>> longestWithin(
            TableDefinition table, Collection<String> columns) {
        return of(table).stream().filter(columns::containsAll).reduce((shorter, longer) -> longer);
    }

    /** The error for columns that are no such set. */
    public static FlussLiteException refusal(TableInfo table, List<String> columns) {
        List<List<String>> prefixes = of(table.definition());
        boolean couldBeShorter =
                prefixes.get(0).size() > table.definition().partitionKey().size() + 1;
        return FlussLiteException.invalid(
                "%s cannot be looked up by %s. Give a value for each column of %s.%s",
                table.path(),
                columns,
                prefixes.stream().map(List::toString).collect(joining(" or of ")),
                couldBeShorter
                        ? " To look up by fewer, create the table with those first in its primary key, and as its 'bucket.key'."
                        : "");
    }
}
