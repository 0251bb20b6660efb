package io.flusslite.server.ingest;

import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;

/** What checking every row of a file has found. */
public final class Findings {
    private static final int MAX_LISTED = 10;

    /** The column is absent if the fault is the whole row's, or the reason names it. */
    public record BadRow(long line, Optional<String> column, String reason) {
        @Override
        public String toString() {
            return "Line %s%s: %s"
                    .formatted(
                            line,
                            column.map(name -> ", column " + TextValues.quote(name)).orElse(""),
                            reason);
        }
    }

    private final RowCheck check;
    private final boolean keyed;
    private final SeenKeys keys = new SeenKeys(SeenKeys.MAX_KEYS);
    private final List<BadRow> firstBadRows = new ArrayList<>();
    private long goodRows;
    private long badRows;
    private long repeatedKeys;
    private long firstRepeatLine;

    Findings(RowCheck check, Schema schema) {
        this.check = check;
        keyed = schema.hasPrimaryKey();
    }

    /** Such as "1 row" or "2,500 rows". */
    static String count(long number, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
    }

    public long goodRows() {
        return goodRows;
    }

    public long badRows() {
        return badRows;
    }

    public List<BadRow> firstBadRows() {
        return List.copyOf(firstBadRows);
    }

    /** The good rows whose key an earlier one has. */
    public long repeatedKeys() {
        return repeatedKeys;
    }

    /** The values of each partition that a good row goes to. */
    public List<List<String>> partitions() {
        return check.partitions();
    }

    void add(Row row) {
        Optional<BadRow> bad = check.check(row);
        if (bad.isEmpty()) {
            goodRows++;
            if (keyed && keys.repeats(check.key()) && repeatedKeys++ == 0) {
                firstRepeatLine = row.line();
            }
        } else if (badRows++ < MAX_LISTED) {
            firstBadRows.add(bad.get());
        }
    }

    /** For a row that has been added before. */
    boolean isGood(Row row) {
        return badRows == 0 || check.check(row).isEmpty();
    }

    void tellOfKeys(TableDefinition table, Consumer<String> notes) {
        if (repeatedKeys > 0) {
            notes.accept(
                    "The key of an earlier row comes again in %s, first in line %s. %s"
                            .formatted(
                                    count(repeatedKeys, "row"),
                                    firstRepeatLine,
                                    table.mergeEngine().isPresent()
                                            ? "The table's merge engine combines them."
                                            : "The last row of each key is kept."));
        }
        if (keys.overflowed()) {
            notes.accept(
                    "Repeats were counted only for the first %s."
                            .formatted(count(SeenKeys.MAX_KEYS, "key")));
        }
    }
}
