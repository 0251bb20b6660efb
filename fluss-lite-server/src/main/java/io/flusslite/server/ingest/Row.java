package io.flusslite.server.ingest;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A record of a file, with its cells in the order of the file's columns.
 *
 * @param line where it begins, from 1
 * @param cells null for a NULL, as are those past the end
 * @param fault why it is no row of the file's table, whatever the columns' types are
 */
public record Row(long line, List<@Nullable Cell> cells, @Nullable String fault) {
    /** What a format says of a value's type. */
    enum Form {
        /** Nothing, as in CSV, whose quotes mean nothing either. */
        UNTYPED,
        JSON_STRING,
        /** A number or a boolean, or the JSON text of an array or an object. */
        JSON_VALUE
    }

    record Cell(String text, Form form) {}

    static Row faulty(long line, String fault) {
        return new Row(line, List.of(), fault);
    }

    @Nullable Cell cell(int column) {
        return column >= 0 && column < cells.size() ? cells.get(column) : null;
    }
}
