package io.flusslite.flink.savepoint;

import io.flusslite.common.config.Parsers;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.io.BufferedInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.checkpoint.Checkpoints;

/** Finds a savepoint's {@code _metadata} from what a user names, or says what to name instead. */
final class MetadataFile {
    private static final String NAME = "_metadata";
    private static final int MAX_BYTES = 512 << 20;
    private static final int HEADER_BYTES = 2 * Integer.BYTES;
    private static final Pattern CHECKPOINT = Pattern.compile("chk-(\\d{1,18})");
    private static final String ADVICE =
            "Name the folder of a savepoint or of a retained checkpoint (chk-N), which has a "
                    + NAME
                    + " file.";

    private MetadataFile() {}

    static FileStatus find(String location) throws IOException {
        FileStatus named = locate(location);
        if (!named.isDir()) {
            return named;
        }
        Optional<FileStatus> file = metadataIn(named.getPath());
        if (file.isEmpty()) {
            throw FlussLiteException.invalid(
                    "%s is no savepoint: it has no %s. %s",
                    named.getPath(), NAME, adviceFor(named.getPath()));
        }
        return file.get();
    }

    /** The whole file, if it begins as Flink's metadata does. */
    static byte[] read(FileStatus file) throws IOException {
        Path path = file.getPath();
        byte[] magic =
                ByteBuffer.allocate(Integer.BYTES).putInt(Checkpoints.HEADER_MAGIC_NUMBER).array();
        try (InputStream in = new BufferedInputStream(path.getFileSystem().open(path))) {
            in.mark(HEADER_BYTES);
            byte[] header = in.readNBytes(HEADER_BYTES);
            boolean hasMagic =
                    header.length >= magic.length
                            && Arrays.equals(header, 0, magic.length, magic, 0, magic.length);
            if (!hasMagic && !path.getName().equals(NAME)) {
                throw FlussLiteException.invalid(
                        "%s is no savepoint: it is a file, and not Flink's metadata. %s",
                        path, ADVICE);
            }
            if (header.length < HEADER_BYTES || !hasMagic) {
                throw Savepoint.damaged(
                        path.getParent().toString(),
                        path.getName()
                                + (header.length < HEADER_BYTES
                                        ? " is cut short, at " + header.length + " bytes"
                                        : " does not begin as Flink's metadata does"));
            }
            if (file.getLen() > MAX_BYTES) {
                throw FlussLiteException.of(
                        ErrorCode.LIMIT_EXCEEDED,
                        "%s has %d bytes; the limit is %s. Lower Flink's"
                                + " 'execution.checkpointing.data-inline-threshold', and take another savepoint.",
                        path,
                        file.getLen(),
                        Parsers.formatBytes(MAX_BYTES));
            }
            in.reset();
            return in.readNBytes(MAX_BYTES);
        }
    }

    /** Flink takes a URI's %20 literally, so that is tried first. */
    private static FileStatus locate(String location) throws IOException {
        if (location.isBlank()) {
            throw FlussLiteException.invalid("The savepoint's path is empty. %s", ADVICE);
        }
        Optional<FileStatus> found;
        try {
            found = status(new Path(location));
            if (found.isEmpty() && location.contains("%")) {
                found = status(new Path(new URI(location)));
            }
        } catch (URISyntaxException e) {
            found = Optional.empty();
        } catch (IllegalArgumentException e) {
            throw FlussLiteException.invalid(
                    "'%s' is neither a path nor a URI. %s", location, ADVICE);
        }
        return found.orElseThrow(
                () ->
                        FlussLiteException.invalid(
                                "There is nothing at %s, or it may not be read. %s",
                                location, ADVICE));
    }

    /** It never picks one itself: the newest may not be the one that is deployed. */
    private static String adviceFor(Path folder) throws IOException {
        FileStatus[] children = folder.getFileSystem().listStatus(folder);
        List<FileStatus> newestFirst =
                Arrays.stream(children == null ? new FileStatus[0] : children)
                        .filter(
                                child ->
                                        child.isDir()
                                                && (checkpointId(child) >= 0
                                                        || child.getPath()
                                                                .getName()
                                                                .startsWith("savepoint-")))
                        .sorted(
                                Comparator.comparingLong(MetadataFile::checkpointId)
                                        .thenComparingLong(FileStatus::getModificationTime)
                                        .reversed())
                        .toList();
        for (FileStatus child : newestFirst) {
            if (metadataIn(child.getPath()).isPresent()) {
                return "Name one of the %s in it. The newest that is complete is %s"
                        .formatted(
                                checkpointId(child) >= 0 ? "checkpoints" : "savepoints",
                                child.getPath());
            }
        }
        return newestFirst.isEmpty()
                ? ADVICE
                : "Nor is any checkpoint or savepoint in it complete. " + ADVICE;
    }

    private static long checkpointId(FileStatus folder) {
        Matcher name = CHECKPOINT.matcher(folder.getPath().getName());
        return name.matches() ? Long.parseLong(name.group(1)) : -1;
    }

    private static Optional<FileStatus> metadataIn(Path folder) throws IOException {
        return status(new Path(folder, NAME)).filter(file -> !file.isDir());
    }

    private static Optional<FileStatus> status(Path path) throws IOException {
        try {
            return Optional.of(path.getFileSystem().getFileStatus(path));
        } catch (FileNotFoundException e) {
            return Optional.empty();
        }
    }
}
