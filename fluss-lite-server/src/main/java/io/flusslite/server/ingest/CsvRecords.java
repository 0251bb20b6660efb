package io.flusslite.server.ingest;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.server.ingest.Row.Cell;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Splits delimited text into records, and knows the line of each. */
final class CsvRecords {
    /** As many as a spreadsheet has, and may save though they are empty. */
    static final int MAX_FIELDS = 16_384;

    /** With {@code padded}, the spaces around an unquoted field are no part of it. */
    record Dialect(char delimiter, boolean padded) {}

    private final CsvParser parser;
    private long line = 1;

    /** Begins at a line, whatever those before it hold. */
    CsvRecords(Reader text, Dialect dialect, long firstLine) throws IOException {
        BufferedReader rest = new BufferedReader(text);
        while (line < firstLine && rest.readLine() != null) {
            line++;
        }
        parser =
                CsvFactory.builder()
                        .enable(CsvParser.Feature.EMPTY_UNQUOTED_STRING_AS_NULL)
                        .configure(CsvParser.Feature.TRIM_SPACES, dialect.padded())
                        .streamReadConstraints(
                                StreamReadConstraints.builder()
                                        .maxStringLength(Integer.MAX_VALUE)
                                        .build())
                        .build()
                        .createParser(rest);
        parser.setSchema(CsvSchema.emptySchema().withColumnSeparator(dialect.delimiter()));
    }

    /** Null at the end. Throws for a misplaced quote, after which rows cannot be told apart. */
    @Nullable Row next() throws IOException {
        long first = line;
        List<@Nullable Cell> cells = new ArrayList<>();
        try {
            if (parser.nextToken() == null) {
                return null;
            }
            for (JsonToken token = parser.nextToken();
                    token.isScalarValue();
                    token = parser.nextToken()) {
                if (cells.size() == MAX_FIELDS) {
                    throw FlussLiteException.of(
                            ErrorCode.LIMIT_EXCEEDED,
                            "Line %d has more than %d fields, which is the limit.",
                            first,
                            MAX_FIELDS);
                }
                cells.add(token == JsonToken.VALUE_NULL ? null : cell(parser.getText()));
            }
        } catch (JsonParseException e) {
            throw FlussLiteException.invalid(
                    "The quote that opens field %d in line %d %s. End such a field with a quote, and write a quote within it as \"\".%s",
                    cells.size() + 1,
                    line,
                    String.valueOf(e.getOriginalMessage()).startsWith("Missing closing")
                            ? "is never closed"
                            : "is closed in the middle of a field",
                    first == 1 ? " If that line is a title, name the --header-line." : "");
        }
        line++;
        return new Row(first, cells, null);
    }

    /** Where the next record begins. */
    long line() {
        return line;
    }

    private Cell cell(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) <= '\r'
                    && CheckedReader.endsLine(i == 0 ? ' ' : text.charAt(i - 1), text.charAt(i))) {
                line++;
            }
        }
        return new Cell(text, Row.Form.UNTYPED);
    }
}
