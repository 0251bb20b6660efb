package io.flusslite.server.export;

import com.fasterxml.jackson.core.JsonGenerator;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.table.Column;
import java.io.Flushable;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.function.UnaryOperator;

/** Writes rows in a file's format, through a buffer. */
public interface RowPrinter extends Flushable {
    /** With a header row. */
    static RowPrinter csv(List<Column> columns, Writer out) throws IOException {
        return new CsvPrinter(columns, out, UnaryOperator.identity());
    }

    /** Likewise, but no cell is taken for a formula. That changes some text. */
    static RowPrinter spreadsheetCsv(List<Column> columns, Writer out) throws IOException {
        return new CsvPrinter(columns, out, CsvPrinter::defuse);
    }

    /** An object on each line. */
    static RowPrinter jsonLines(List<Column> columns, Writer out) throws IOException {
        JsonGenerator json = ValueText.JSON.createGenerator(out);
        return new RowPrinter() {
            @Override
            public void print(RowBatch batch, int row) throws IOException {
                ValueText.write(json, columns, batch, row);
                json.writeRaw('\n');
            }

            @Override
            public void flush() throws IOException {
                json.flush();
            }
        };
    }

    void print(RowBatch batch, int row) throws IOException;
}
