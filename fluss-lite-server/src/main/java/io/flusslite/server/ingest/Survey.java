package io.flusslite.server.ingest;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.Schema;
import io.flusslite.common.type.DataType;
import io.flusslite.server.ingest.Notation.DecimalMark;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** What a first reading has found out about a whole file. */
final class Survey {
    private final Layout layout;
    private final ReadOptions options;
    private final List<ColumnSurvey> columns = new ArrayList<>();

    private final List<String> key;
    private int[] keyPositions = {};
    private int keyedWidth;

    /** The key is that of a new table. */
    Survey(Layout layout, ReadOptions options, List<String> key) {
        this.key = key;
        this.layout = layout;
        this.options = options;
    }

    void add(Row row) {
        if (row.cells().size() > keyedWidth) { // JSON Lines can bring a new name in any row.
            keyedWidth = row.cells().size();
            keyPositions = key.stream().mapToInt(name -> ColumnNames.find(name, names())).toArray();
        }
        for (int position : keyPositions) {
            if (row.cell(position) == null) {
                return; // It will not be imported, so it has no say in the types.
            }
        }
        for (int i = 0; i < row.cells().size(); i++) {
            Row.Cell cell = row.cell(i);
            if (cell != null && (i < columns.size() || i < names().size())) {
                column(i).add(row.line(), cell);
            }
        }
    }

    /** A schema that holds every named column. */
    Schema infer(Consumer<String> notes) {
        List<String> names = names().stream().map(ColumnNames::tidy).toList();
        List<String> named = names.stream().filter(name -> !name.isEmpty()).toList();
        if (named.isEmpty()) {
            throw FlussLiteException.invalid("No line of it is a JSON object with a key.");
        }
        List<String> primaryKey = new ArrayList<>();
        for (String name : key) {
            int position = ColumnNames.find(name, named);
            if (position < 0) {
                throw FlussLiteException.invalid(
                        "It has no column %s for --key. Its columns are %s. Name one of those, or the right --header-line.",
                        TextValues.quote(name), ColumnNames.list(named));
            }
            primaryKey.add(named.get(position));
        }
        Schema.Builder schema = Schema.builder().primaryKey(primaryKey.toArray(String[]::new));
        for (int i = 0; i < names.size(); i++) {
            String name = names.get(i);
            if (!name.isEmpty()) {
                schema.column(name, column(i).infer(primaryKey.contains(name), notes));
            }
        }
        return schema.build();
    }

    List<String> names() {
        return layout.names();
    }

    /** How to read the columns at some positions as their types. Throws if one is ambiguous. */
    Map<Integer, Notation> notations(Map<Integer, DataType> types) {
        Set<DecimalMark> shown = EnumSet.noneOf(DecimalMark.class);
        types.forEach((position, type) -> column(position).markShown(type).ifPresent(shown::add));
        boolean commaIsLikely =
                shown.contains(DecimalMark.COMMA)
                        || (layout.suggestsDecimalComma() && shown.isEmpty());
        Map<Integer, Notation> notations = new HashMap<>();
        types.forEach(
                (position, type) ->
                        notations.put(position, column(position).notation(type, commaIsLikely)));
        return notations;
    }

    private ColumnSurvey column(int position) {
        if (position >= columns.size()) {
            names().stream()
                    .skip(columns.size())
                    .toList()
                    .forEach(name -> columns.add(new ColumnSurvey(name, options)));
        }
        return columns.get(position);
    }
}
