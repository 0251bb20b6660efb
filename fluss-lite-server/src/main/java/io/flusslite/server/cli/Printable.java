package io.flusslite.server.cli;

import java.io.IOException;
import java.io.Writer;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Keeps text from a user, a job or a file from steering the terminal. */
final class Printable {
    /** Control characters, and those that reverse the text after them. */
    private static final String STEERING = "\\p{Cc}\\u202A-\\u202E\\u2066-\\u2069";

    private static final Pattern ANY = Pattern.compile("[" + STEERING + "]");
    private static final Pattern BUT_LINE_FEED = Pattern.compile("[" + STEERING + "&&[^\\n]]");

    private Printable() {}

    /** For text that must stay on its line. */
    static String line(String text) {
        return ANY.matcher(text).replaceAll("?");
    }

    static String lines(String text) {
        return BUT_LINE_FEED.matcher(text).replaceAll("?");
    }

    /** The same JSON, with escapes for what JSON itself lets through. */
    static String json(String json) {
        return BUT_LINE_FEED
                .matcher(json)
                .replaceAll(found -> "\\\\u%04X".formatted((int) found.group().charAt(0)));
    }

    /** Passes all that is written through one of the methods above. */
    static Writer writer(Writer out, UnaryOperator<String> filter) {
        return new Writer() {
            @Override
            public void write(char[] chars, int from, int length) throws IOException {
                out.write(filter.apply(new String(chars, from, length)));
            }

            @Override
            public void flush() throws IOException {
                out.flush();
            }

            @Override
            public void close() throws IOException {
                out.close();
            }
        };
    }
}
