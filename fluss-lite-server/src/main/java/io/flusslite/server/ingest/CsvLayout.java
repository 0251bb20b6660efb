package io.flusslite.server.ingest;

import io.flusslite.server.ingest.CsvRecords.Dialect;
import io.flusslite.server.ingest.Row.Cell;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A header and the rows below it. */
final class CsvLayout implements Layout {
    private final Dialect dialect;
    private final long headerLine;
    private final List<String> names;
    private final List<String> notes;
    private final int namedWidth;
    private long blankRows;

    CsvLayout(Dialect dialect, Row header, List<String> notes) {
        this.dialect = dialect;
        this.notes = notes;
        headerLine = header.line();
        names =
                header.cells().stream()
                        .map(cell -> cell == null ? "" : ColumnNames.tidy(cell.text()))
                        .map(name -> ColumnNames.requireShort(name, header.line()))
                        .toList();
        namedWidth = width(header);
    }

    /** The number of fields up to the last that has more than spaces. */
    static int width(Row row) {
        int width = row.cells().size();
        while (width > 0 && isBlank(row.cell(width - 1))) {
            width--;
        }
        return width;
    }

    static boolean isBlank(@Nullable Cell cell) {
        return cell == null || TextValues.strip(cell.text()).isEmpty();
    }

    @Override
    public List<String> names() {
        return names;
    }

    @Override
    public void read(CheckedReader text, Consumer<Row> rows) throws IOException {
        CsvRecords records = new CsvRecords(text, dialect, headerLine);
        records.next();
        blankRows = 0;
        for (Row row = records.next(); row != null; row = records.next()) {
            text.startRow(records.line());
            int fields = row.cells().size();
            int width = width(row);
            // Empty strings, one for each column, are a row as an export writes it.
            if (width == 0
                    && (fields < namedWidth || row.cells().stream().allMatch(Objects::isNull))) {
                blankRows += fields < namedWidth ? 0 : 1;
            } else if (fields < namedWidth || width > names.size()) {
                rows.accept(Row.faulty(row.line(), misfit(fields)));
            } else {
                rows.accept(row);
            }
        }
    }

    @Override
    public boolean suggestsDecimalComma() {
        return dialect.delimiter() == ';';
    }

    @Override
    public List<String> notes() {
        List<String> all = new ArrayList<>(notes);
        if (blankRows > 0) {
            all.add("Passed over %s with no value.".formatted(Findings.count(blankRows, "row")));
        }
        return all;
    }

    private String misfit(int fields) {
        return "The row has %s, but the header in line %s has %s.%s"
                .formatted(
                        Findings.count(fields, "field"),
                        headerLine,
                        namedWidth,
                        fields < namedWidth
                                ? ""
                                : " Quote a value that holds the delimiter, or name the right --header-line.");
    }
}
