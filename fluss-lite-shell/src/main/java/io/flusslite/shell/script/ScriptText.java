package io.flusslite.shell.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusslite.common.error.FlussLiteException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** Decodes a script as editors save it: UTF-8, or what a byte order mark says. It never guesses. */
final class ScriptText {
    private static final int MAX_MEGABYTES = 16;
    private static final String BYTE_ORDER_MARK = "\uFEFF";

    /** UTF-32LE comes before UTF-16LE, whose mark is the start of its own. */
    private static final List<Charset> MARKED =
            List.of(
                    Charset.forName("UTF-32LE"),
                    Charset.forName("UTF-32BE"),
                    StandardCharsets.UTF_16LE,
                    StandardCharsets.UTF_16BE,
                    UTF_8);

    private ScriptText() {}

    /** The text, with every line ending in a line feed. */
    static String read(String name, InputStream in) throws IOException {
        byte[] bytes = in.readNBytes(MAX_MEGABYTES << 20);
        if (in.read() >= 0) {
            throw FlussLiteException.invalid(
                    "%s is larger than %d MB. Load data through the filesystem connector.",
                    name, MAX_MEGABYTES);
        }
        ByteBuffer source = ByteBuffer.wrap(bytes);
        Charset charset = takeMark(source);
        CharBuffer decoded = CharBuffer.allocate(bytes.length);
        boolean malformed = charset.newDecoder().decode(source, decoded, true).isError();
        String text = decoded.flip().toString().replace("\r\n", "\n").replace('\r', '\n');
        if (text.indexOf('\0') >= 0) {
            throw FlussLiteException.invalid(
                    "%s holds zero bytes, so it is not text, or is UTF-16 with no byte order mark. Save it as UTF-8.",
                    name);
        }
        if (malformed) {
            throw FlussLiteException.invalid(
                    "%s, line %d: byte 0x%02X is not valid %s. Save the file as UTF-8.",
                    name, text.split("\n", -1).length, source.get(), charset);
        }
        return text;
    }

    private static Charset takeMark(ByteBuffer source) {
        for (Charset charset : MARKED) {
            ByteBuffer mark = ByteBuffer.wrap(BYTE_ORDER_MARK.getBytes(charset));
            if (source.limit() >= mark.limit() && source.slice(0, mark.limit()).equals(mark)) {
                source.position(mark.limit());
                return charset;
            }
        }
        return UTF_8;
    }
}
