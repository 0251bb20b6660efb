package io.flusslite.server.export;

import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvGenerator;
import io.flusslite.common.column.JavaValues;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.table.Column;
import io.flusslite.common.type.DataType;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** RFC 4180 with line feeds. A NULL is an empty field, and an empty text is {@code ""}. */
final class CsvPrinter implements RowPrinter {
    private static final CsvFactory CSV =
            CsvFactory.builder().enable(CsvGenerator.Feature.STRICT_CHECK_FOR_QUOTING).build();

    /** Spreadsheets pass over blanks before the sign, and some also take its full-width form. */
    private static final Pattern FORMULA =
            Pattern.compile(
                    "[\\t\\r\\n]|[\\p{Z}\\p{Cc}\\p{Cf}]*+[-=+@\\uFF0D\\uFF1D\\uFF0B\\uFF20]");

    private final List<DataType> types;
    private final CsvGenerator csv;
    private final UnaryOperator<String> guard;

    /** {@code guard} is applied to every cell but a number. */
    CsvPrinter(List<Column> columns, Writer out, UnaryOperator<String> guard) throws IOException {
        this.guard = guard;
        types = Column.types(columns);
        csv = CSV.createGenerator(out);
        csv.writeStartArray();
        for (Column column : columns) {
            writeText(column.name());
        }
        csv.writeEndArray();
    }

    /** A leading apostrophe makes a spreadsheet take the cell as text. */
    static String defuse(String cell) {
        return FORMULA.matcher(cell).lookingAt() ? "'" + cell : cell;
    }

    @Override
    public void print(RowBatch batch, int row) throws IOException {
        csv.writeStartArray();
        for (int i = 0; i < types.size(); i++) {
            Object value = JavaValues.get(batch.column(i), types.get(i), row);
            if (value == null) {
                csv.writeRawValue("");
            } else if (ValueText.isNumber(value)) {
                csv.writeRawValue(ValueText.text(types.get(i), value));
            } else {
                writeText(ValueText.text(types.get(i), value));
            }
        }
        csv.writeEndArray();
    }

    @Override
    public void flush() throws IOException {
        csv.flush();
    }

    private void writeText(String text) throws IOException {
        String cell = guard.apply(text);
        csv.configure(CsvGenerator.Feature.ALWAYS_QUOTE_STRINGS, isFragile(cell));
        csv.writeString(cell);
    }

    /**
     * Whether a lenient reader could trim it, split it or take it for a NULL, were it not quoted.
     */
    private static boolean isFragile(String cell) {
        if (cell.isEmpty()
                || isInvisible(cell.charAt(0))
                || isInvisible(cell.charAt(cell.length() - 1))) {
            return true;
        }
        for (int i = 0; i < cell.length(); i++) {
            char character = cell.charAt(i);
            if (character < ' ' || character == ';' || character == '|') {
                return true;
            }
        }
        return false;
    }

    private static boolean isInvisible(char character) {
        return Character.isSpaceChar(character) || character == '\uFEFF';
    }
}
