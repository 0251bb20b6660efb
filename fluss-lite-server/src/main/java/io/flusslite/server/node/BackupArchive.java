package io.flusslite.server.node;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.MaintenanceMessages;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/**
 * A backup as one ZIP file, whose CRC-32 of each entry is the backup's checksum.
 *
 * <pre>
 * backup.json    the version, the node's id, the time, and every other entry with its size
 * metadata.json  ZooKeeper's znodes
 * remote/KEY     the remote tier
 * buckets/...    the local logs, as in a data folder
 * </pre>
 */
public final class BackupArchive implements Closeable {
    private static final int VERSION = 1;
    private static final String CONTENTS = "backup.json";
    private static final int MAX_CONTENTS_BYTES = 96 << 20;

    /** No part begins with a dot, so no name leads out of its folder. */
    private static final Pattern NAME = Pattern.compile("\\w[\\w.-]*+(/\\w[\\w.-]*+){0,8}");

    /** Gives at least one byte, from a position within a file of the contents. */
    public interface Source {
        byte[] read(int file, long position);
    }

    /** Takes one file's bytes. It need not read them all. */
    public interface Target {
        void accept(MaintenanceMessages.BackupFile file, InputStream content) throws IOException;
    }

    private final Path path;
    private final ZipFile zip;

    private BackupArchive(Path path, ZipFile zip) {
        this.path = path;
        this.zip = zip;
    }

    public static void write(
            MaintenanceMessages.BackupContents contents, Source source, OutputStream out)
            throws IOException {
        try (ZipOutputStream zip = new ZipOutputStream(new BufferedOutputStream(out, 1 << 20))) {
            zip.setLevel(Deflater.NO_COMPRESSION); // Logs and snapshots are compact already.
            zip.putNextEntry(new ZipEntry(CONTENTS));
            zip.write(Json.writeVersioned(contents, VERSION));
            for (int i = 0; i < contents.files().size(); i++) {
                MaintenanceMessages.BackupFile file = contents.files().get(i);
                zip.putNextEntry(new ZipEntry(file.name()));
                for (long position = 0; position < file.bytes(); ) {
                    byte[] part = source.read(i, position);
                    zip.write(part);
                    position += part.length;
                }
            }
        }
    }

    public static BackupArchive open(Path path) throws IOException {
        try {
            return new BackupArchive(path, new ZipFile(path.toFile()));
        } catch (NoSuchFileException | FileNotFoundException e) {
            throw FlussLiteException.invalid(
                    "There is no file %s to read. Name one that `fluss-lite backup` wrote.", path);
        } catch (ZipException e) {
            throw FlussLiteException.invalid(
                    "%s is no backup, or it is cut short (%s).", path, e.getMessage());
        }
    }

    public MaintenanceMessages.BackupContents contents() throws IOException {
        ZipEntry entry = zip.getEntry(CONTENTS);
        if (entry == null || entry.getSize() > MAX_CONTENTS_BYTES) {
            throw FlussLiteException.invalid(
                    "%s is a ZIP file, but no backup of fluss-lite.", path);
        }
        ByteArrayOutputStream json = new ByteArrayOutputStream();
        read(
                new MaintenanceMessages.BackupFile(CONTENTS, entry.getSize()),
                (file, in) -> json.write(in.readNBytes(MAX_CONTENTS_BYTES)));
        return Json.readVersioned(
                json.toByteArray(),
                MaintenanceMessages.BackupContents.class,
                VERSION,
                "The backup " + path);
    }

    /** Throws, after the target has had the bytes, if they are not those that were backed up. */
    public void read(MaintenanceMessages.BackupFile file, Target target) throws IOException {
        ZipEntry entry = zip.getEntry(file.name());
        if (entry == null
                || entry.getSize() != file.bytes()
                || !NAME.matcher(file.name()).matches()) {
            throw damaged(file);
        }
        try (CheckedInputStream in =
                new CheckedInputStream(zip.getInputStream(entry), new CRC32())) {
            target.accept(file, in);
            in.transferTo(OutputStream.nullOutputStream());
            if (in.getChecksum().getValue() != entry.getCrc()) {
                throw damaged(file);
            }
        } catch (ZipException | EOFException e) {
            throw damaged(file);
        }
    }

    @Override
    public void close() throws IOException {
        zip.close();
    }

    private FlussLiteException damaged(MaintenanceMessages.BackupFile file) {
        return FlussLiteException.of(
                ErrorCode.CORRUPT,
                "The backup %s is damaged in %s. Use another copy of it.",
                path,
                file.name());
    }
}
