package io.flusslite.flink.savepoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.UnsupportedFileSystemSchemeException;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.checkpoint.metadata.MetadataSerializers;

/**
 * The fluss-lite sources in a savepoint or a retained checkpoint, read without the job's classes.
 */
public final class Savepoint {
    private static final int MAX_FLINK_FORMAT = 100;
    private static final int FINGERPRINT_BYTES = 8;

    private final String path;
    private final long checkpointId;
    private final List<SavedSource> sources;

    private Savepoint(String path, long checkpointId, List<SavedSource> sources) {
        this.path = path;
        this.checkpointId = checkpointId;
        this.sources = sources;
    }

    /**
     * Reads through Flink's file systems. It fails with CORRUPT exactly if this is a savepoint, and
     * so damaged that no job can restore it.
     *
     * @param location its folder or its metadata file, as a path or a URI
     */
    public static Savepoint read(String location) {
        try {
            FileStatus file = MetadataFile.find(location);
            String folder = file.getPath().getParent().toString();
            CheckpointMetadata metadata = parse(file);
            StateFiles.requireAll(metadata, folder);
            List<SavedSource> sources = new ArrayList<>();
            for (OperatorState operator : metadata.getOperatorStates()) {
                SourceStates.read(operator).ifPresent(sources::add);
            }
            if (sources.isEmpty()) {
                throw noSource(folder, metadata);
            }
            sources.sort(Comparator.comparing(SavedSource::operator));
            return new Savepoint(folder, metadata.getCheckpointId(), List.copyOf(sources));
        } catch (UnsupportedFileSystemSchemeException e) {
            throw FlussLiteException.of(
                    ErrorCode.UNSUPPORTED,
                    "Cannot read %s: Flink has no file system for it, or for one of its files. Add"
                            + " the plugin (for S3, flink-s3-fs-hadoop), or copy the savepoint to a local folder.",
                    location);
        } catch (IOException e) {
            throw FlussLiteException.from(e).during("Cannot read " + location);
        } catch (OutOfMemoryError e) {
            // Flink allocates whatever length it reads, so one bad byte can ask for gigabytes.
            throw FlussLiteException.of(
                    ErrorCode.LIMIT_EXCEEDED,
                    "Cannot read %s: it is damaged, or needs more memory than this JVM has. If it is that large, raise -Xmx.",
                    location);
        }
    }

    /** Its folder, as Flink writes it. */
    public String path() {
        return path;
    }

    long checkpointId() {
        return checkpointId;
    }

    List<SavedSource> sources() {
        return sources;
    }

    /**
     * The same wherever the savepoint is moved: a run is one job's, and has each checkpoint once.
     */
    String fingerprint() {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            digest.update(Long.toString(checkpointId).getBytes(UTF_8));
            for (SavedSource source : sources) {
                if (source instanceof SavedSource.Sound sound) {
                    digest.update(Json.write(sound.enumerator().runs()));
                }
            }
            return HexFormat.of().formatHex(digest.digest(), 0, FINGERPRINT_BYTES);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-256.", e);
        }
    }

    static FlussLiteException damaged(String folder, String how) {
        return FlussLiteException.of(
                ErrorCode.CORRUPT,
                "%s is damaged, and cannot restore: %s. Copy it again, whole, or use another.",
                folder,
                how);
    }

    /** From memory, so that a failing disk or network is not taken for damage. */
    private static CheckpointMetadata parse(FileStatus file) throws IOException {
        Path path = file.getPath();
        String folder = path.getParent().toString();
        byte[] bytes = MetadataFile.read(file);
        try {
            requireKnownFormat(folder, ByteBuffer.wrap(bytes).getInt(Integer.BYTES));
            return Checkpoints.loadCheckpointMetadata(
                    new DataInputStream(new ByteArrayInputStream(bytes)),
                    Savepoint.class.getClassLoader(),
                    path.toString());
        } catch (FlussLiteException e) {
            throw e;
        } catch (EOFException e) {
            throw damaged(folder, path.getName() + " is cut short, at " + bytes.length + " bytes");
        } catch (IOException | RuntimeException e) {
            throw damaged(folder, "Flink cannot make sense of " + path.getName());
        }
    }

    private static void requireKnownFormat(String folder, int version) {
        try {
            MetadataSerializers.getSerializer(version);
        } catch (IllegalArgumentException e) {
            if (version < 1 || version > MAX_FLINK_FORMAT) {
                throw e;
            }
            throw FlussLiteException.of(
                    ErrorCode.INCOMPATIBLE,
                    "%s has Flink's format %d, which this Flink does not know. CALL sys.check_savepoint on the Flink that wrote it.",
                    folder,
                    version);
        }
    }

    private static FlussLiteException noSource(String folder, CheckpointMetadata metadata) {
        boolean someFinished =
                metadata.getOperatorStates().stream().anyMatch(OperatorState::isFullyFinished);
        return FlussLiteException.invalid(
                "%s has no state of a fluss-lite source, so there is nothing to check or pin. %s",
                folder,
                someFinished
                        ? "Some of its operators had finished. A source among them keeps no state, and needs nothing to restore."
                        : "Check that it is of the job that you mean.");
    }
}
