package io.flusslite.server.ingest;

import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;

/** How the text of one file divides into rows and columns. */
interface Layout {
    /** The columns' names, empty where there is none. Complete once the file has been read. */
    List<String> names();

    /** Hands over every row that is not blank. */
    void read(CheckedReader text, Consumer<Row> rows) throws IOException;

    /** Whether the layout is usual where a comma is the decimal mark. */
    boolean suggestsDecimalComma();

    /** What the user should know of how the file was read. */
    List<String> notes();
}
