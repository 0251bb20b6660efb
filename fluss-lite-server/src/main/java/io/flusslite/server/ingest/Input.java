package io.flusslite.server.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HexFormat;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.LongConsumer;
import java.util.zip.CRC32C;
import java.util.zip.GZIPInputStream;

/** A file that can be read as text several times. A pipe is first copied to a temporary file. */
public final class Input implements AutoCloseable {
    private static final int BUFFER_BYTES = 64 << 10;
    private static final int MAGIC_BYTES = 8;
    private static final String GZIP = "1f8b";

    /** By the first bytes, in hex. */
    private static final Map<String, String> NOT_TEXT =
            Map.of(
                    "504b0304",
                            "a spreadsheet (.xlsx, .ods) or a zip archive. Save the sheet as CSV, or unpack the archive",
                    "d0cf11e0", "an Excel workbook (.xls). Save the sheet as CSV",
                    "5041523115", "a Parquet file. Load it with Flink SQL",
                    "28b52ffd", "compressed with Zstandard. Unpack it, or use gzip",
                    "fd377a58", "compressed with xz. Unpack it, or use gzip",
                    "425a683931", "compressed with bzip2. Unpack it, or use gzip");

    private final String name;
    private final FileChannel file;
    private final long size;
    private final Charset encoding;
    private OptionalLong firstChecksum = OptionalLong.empty();

    private Input(String name, FileChannel file, Charset encoding) throws IOException {
        this.name = name;
        this.file = file;
        this.encoding = encoding;
        size = file.size();
    }

    /** The encoding is that of a file without a byte order mark. */
    public static Input of(Path path, Charset encoding) throws IOException {
        if (Files.isDirectory(path)) {
            throw FlussLiteException.invalid("%s is a folder. Name a file in it.", path);
        } else if (!Files.isReadable(path)) {
            throw FlussLiteException.invalid(
                    Files.exists(path)
                            ? "You may not read %s. Check its permissions."
                            : "There is no file %s.",
                    path);
        } else if (Files.isRegularFile(path)) {
            return new Input(path.toString(), FileChannel.open(path), encoding);
        }
        try (InputStream pipe = Files.newInputStream(path)) {
            return of(path.toString(), pipe, encoding);
        }
    }

    /** Reads the stream to its end. */
    public static Input of(String name, InputStream stream, Charset encoding) throws IOException {
        // The JDK unlinks it at once, so that not even a killed process leaves it behind.
        FileChannel copy =
                FileChannel.open(
                        Files.createTempFile("fluss-lite-import", null),
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.DELETE_ON_CLOSE);
        try {
            stream.transferTo(Channels.newOutputStream(copy));
            return new Input(name, copy, encoding);
        } catch (IOException e) {
            copy.close();
            throw FlussLiteException.of(
                    ErrorCode.STORAGE,
                    "Cannot copy %s to %s: %s. Make room there, or import from a file.",
                    name,
                    System.getProperty("java.io.tmpdir"),
                    e.getMessage());
        }
    }

    public String name() {
        return name;
    }

    /** In bytes, as stored. */
    public long size() {
        return size;
    }

    /** The text from its start. The listener hears how many of the stored bytes have been read. */
    CheckedReader open(LongConsumer progress) throws IOException {
        InputStream bytes = new BufferedInputStream(new Pass(progress), BUFFER_BYTES);
        if (magic(bytes).startsWith(GZIP)) {
            bytes = new BufferedInputStream(new GZIPInputStream(bytes, BUFFER_BYTES));
        }
        String magic = magic(bytes);
        NOT_TEXT.forEach(
                (start, what) -> {
                    if (magic.startsWith(start)) {
                        throw FlussLiteException.invalid("It is %s.", what);
                    }
                });
        if (magic.startsWith("efbbbf")) {
            bytes.skipNBytes(3);
            return new CheckedReader(bytes, UTF_8);
        } else if (magic.startsWith("fffe0000") || magic.startsWith("0000feff")) {
            return new CheckedReader(bytes, Charset.forName("UTF-32"));
        } else if (magic.startsWith("fffe") || magic.startsWith("feff")) {
            return new CheckedReader(bytes, StandardCharsets.UTF_16);
        }
        return new CheckedReader(bytes, encoding);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    private static String magic(InputStream bytes) throws IOException {
        bytes.mark(MAGIC_BYTES);
        String magic = HexFormat.of().formatHex(bytes.readNBytes(MAGIC_BYTES));
        bytes.reset();
        return magic;
    }

    /** One reading of the file. Each that comes to the end must have seen the same bytes. */
    private final class Pass extends InputStream {
        private final LongConsumer progress;
        private final CRC32C checksum = new CRC32C();
        private long position;

        Pass(LongConsumer progress) {
            this.progress = progress;
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            int count = file.read(ByteBuffer.wrap(into, offset, length), position);
            if (count >= 0) {
                checksum.update(into, offset, count);
                position += count;
                progress.accept(position);
            } else if (position != size
                    || firstChecksum.orElse(checksum.getValue()) != checksum.getValue()) {
                throw FlussLiteException.invalid(
                        "It changed while it was being read. Try again when nothing writes to it.");
            } else {
                firstChecksum = OptionalLong.of(checksum.getValue());
            }
            return count;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        /** Without it, gzip may overlook the members after its first. */
        @Override
        public int available() {
            return position < size ? 1 : 0;
        }
    }
}
