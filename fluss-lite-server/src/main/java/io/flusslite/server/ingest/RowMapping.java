package io.flusslite.server.ingest;

import io.flusslite.common.column.JavaValues;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.MergeEngine;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.WrittenColumns;
import io.flusslite.common.type.DataType;
import io.flusslite.server.ingest.Row.Cell;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns a file's rows into a table's. */
public final class RowMapping {
    /** A cell that its column cannot take. */
    static final class BadCell extends RuntimeException {
        private static final long serialVersionUID = 1L;

        final String column;

        BadCell(String column, @Nullable String reason) {
            super(reason, null, false, false);
            this.column = column;
        }
    }

    private final List<Column> columns;
    private final List<String> names;

    /** For each of the table's columns, its position in the file, or -1. */
    private final int[] sources;

    private final Notation[] notations;

    /** The file's columns that must stay empty. */
    private final int[] unnamed;

    private final WrittenColumns written;

    /** Throws if the columns do not go together, or one is ambiguous. */
    RowMapping(Survey survey, TableInfo table, ReadOptions options, Consumer<String> notes) {
        columns = table.schema().columns();
        names = survey.names();
        sources = new int[columns.size()];
        List<String> unknown = match();
        List<String> missing = tableNames(i -> sources[i] < 0);
        List<String> required =
                tableNames(i -> sources[i] < 0 && !columns.get(i).type().nullable());
        if (missing.size() == columns.size() || !required.isEmpty()) {
            throw FlussLiteException.invalid(
                    "It has no column %s, which the table needs. Its columns are %s.",
                    ColumnNames.list(required.isEmpty() ? missing : required),
                    ColumnNames.list(names));
        } else if (!unknown.isEmpty() && !missing.isEmpty() && !options.ignoresUnknownColumns()) {
            throw FlussLiteException.invalid(
                    "It has %s, which the table lacks, and lacks the table's %s. Rename what is meant to be the same, or add --ignore-unknown-columns.",
                    ColumnNames.list(unknown), ColumnNames.list(missing));
        }
        boolean updates =
                table.schema().hasPrimaryKey() && !table.definition().merges(MergeEngine.FIRST_ROW);
        written =
                updates
                        ? WrittenColumns.named(table, tableNames(i -> sources[i] >= 0))
                        : WrittenColumns.all(table);
        if (!unknown.isEmpty()) {
            notes.accept(
                    "Left out %s, which the table lacks.".formatted(ColumnNames.list(unknown)));
        }
        if (!missing.isEmpty()) {
            notes.accept(
                    "The file lacks %s: new rows have NULL there%s."
                            .formatted(
                                    ColumnNames.list(missing),
                                    updates ? ", and others keep their values" : ""));
        }
        Map<Integer, DataType> types = new TreeMap<>();
        IntStream.range(0, sources.length)
                .filter(i -> sources[i] >= 0)
                .forEach(i -> types.put(sources[i], columns.get(i).type()));
        Map<Integer, Notation> settled = survey.notations(types);
        notations =
                IntStream.of(sources)
                        .mapToObj(source -> settled.getOrDefault(source, Notation.STANDARD))
                        .toArray(Notation[]::new);
        unnamed =
                IntStream.range(0, names.size())
                        .filter(i -> names.get(i).isBlank() && !options.ignoresUnknownColumns())
                        .toArray();
    }

    public WrittenColumns written() {
        return written;
    }

    /** Appends a value to each column of the table, or throws after it has appended to some. */
    public void encode(Row row, RowBatch into) {
        if (row.fault() != null) {
            throw FlussLiteException.invalid("%s", row.fault());
        }
        for (int position : unnamed) {
            if (!CsvLayout.isBlank(row.cell(position))) {
                throw FlussLiteException.invalid(
                        "Field %d has a value, but no name in the header. Name it, or leave it out with --ignore-unknown-columns, or name the right --header-line.",
                        position + 1);
            }
        }
        for (int i = 0; i < sources.length; i++) {
            DataType type = columns.get(i).type();
            try {
                JavaValues.append(
                        into.column(i), type, value(type, row.cell(sources[i]), notations[i]));
            } catch (FlussLiteException e) {
                throw new BadCell(names.get(sources[i]), e.getMessage());
            }
        }
    }

    private static @Nullable Object value(DataType type, @Nullable Cell cell, Notation notation) {
        boolean canBeEmpty =
                switch (type.kind()) {
                    case CHAR, VARCHAR, BINARY, VARBINARY -> true;
                    default -> false;
                };
        if (cell == null || (!canBeEmpty && CsvLayout.isBlank(cell))) {
            if (!type.nullable()) {
                throw FlussLiteException.invalid(
                        "There is no value, but the column is NOT NULL or part of the key.");
            }
            return null;
        }
        return TextValues.parse(
                type,
                cell.text(),
                cell.form() == Row.Form.JSON_VALUE ? Notation.STANDARD : notation);
    }

    /** Fills in the sources, and returns the names that the table lacks. */
    private List<String> match() {
        Arrays.fill(sources, -1);
        List<String> known = tableNames(i -> true);
        List<String> unknown = new ArrayList<>();
        for (int position = 0; position < names.size(); position++) {
            String name = names.get(position);
            int column = ColumnNames.find(name, known);
            if (column >= 0 && sources[column] >= 0) {
                throw FlussLiteException.invalid(
                        "Both %s and %s stand for the column %s. Rename or remove one.",
                        TextValues.quote(names.get(sources[column])),
                        TextValues.quote(name),
                        TextValues.quote(known.get(column)));
            } else if (column >= 0) {
                sources[column] = position;
            } else if (!name.isBlank()) {
                unknown.add(name);
            }
        }
        return unknown;
    }

    private List<String> tableNames(IntPredicate wanted) {
        return IntStream.range(0, columns.size())
                .filter(wanted)
                .mapToObj(i -> columns.get(i).name())
                .toList();
    }
}
