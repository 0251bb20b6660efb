package io.flusslite.server.ingest;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;

/** Decodes bytes, says in which line they are no text, and keeps a parser from filling the heap. */
final class CheckedReader extends Reader {
    /** Enough for the largest row of a table, in base64. */
    static final int MAX_ROW_CHARS = 24 << 20;

    /** Half of a surrogate pair: alone, it can only be what the decoder put for bad bytes. */
    private static final char UNDECODABLE = '\udfff';

    private final Reader decoded;
    private final Charset encoding;
    private long line = 1;
    private char previous;
    private long rowLine = 1;
    private long rowChars;

    CheckedReader(InputStream bytes, Charset encoding) {
        this.encoding = encoding;
        // A decoder that throws does so before it has handed out the lines ahead of the fault.
        decoded =
                new InputStreamReader(
                        bytes,
                        encoding.newDecoder()
                                .onMalformedInput(CodingErrorAction.REPLACE)
                                .onUnmappableCharacter(CodingErrorAction.REPLACE)
                                .replaceWith(String.valueOf(UNDECODABLE)));
    }

    /** What is read from now on counts towards a new row. */
    void startRow(long firstLine) {
        rowLine = firstLine;
        rowChars = 0;
    }

    @Override
    public int read(char[] into, int offset, int length) throws IOException {
        int count = decoded.read(into, offset, length);
        for (int i = offset; i < offset + count; i++) {
            char next = into[i];
            if (endsLine(previous, next)) {
                line++;
            } else if (next == UNDECODABLE && !Character.isHighSurrogate(previous)) {
                throw FlussLiteException.invalid(
                        "Line %d has bytes that are not %s. Name the file's encoding, such as --encoding windows-1252 for Excel in Western Europe and the Americas.",
                        line, encoding);
            } else if (next == 0 && line == 1) {
                throw FlussLiteException.invalid(
                        "Line 1 has a zero byte, so it is no text in %s. If it is UTF-16, add --encoding utf-16le or --encoding utf-16be.",
                        encoding);
            }
            previous = next;
        }
        rowChars += count;
        if (rowChars > MAX_ROW_CHARS) {
            throw FlussLiteException.of(
                    ErrorCode.LIMIT_EXCEEDED,
                    "The row that begins in line %d has more than %d characters, which is the limit. Is a closing quote missing?",
                    rowLine,
                    MAX_ROW_CHARS);
        }
        return count;
    }

    /** CR, LF and CR LF each end one line. */
    static boolean endsLine(char previous, char next) {
        return next == '\r' || (next == '\n' && previous != '\r');
    }

    @Override
    public void close() throws IOException {
        decoded.close();
    }
}
