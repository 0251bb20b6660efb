package io.flusslite.server.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.Empty;
import io.flusslite.server.disk.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A server's data folder, locked against other servers while it is open. */
final class DataFolder implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(DataFolder.class);
    private static final int VERSION = 1;
    private static final String FORMAT = "format.json";
    private static final String LOCK = "lock";
    private static final String ZOOKEEPER = "zookeeper";
    private static final String BUCKETS = "buckets";
    private static final String SCRATCH = "scratch";
    private static final String RESTORING = "restoring";

    private final Path root;
    private final FileChannel lockFile;

    private DataFolder(Path root, FileChannel lockFile) {
        this.root = root;
        this.lockFile = lockFile;
    }

    /**
     * Creates the folder if need be, for its owner alone. One that is refused is left as it was.
     */
    static DataFolder open(Path root) {
        try {
            requireOurs(root);
            Disk.createPrivateDirectory(root);
            FileChannel lockFile =
                    FileChannel.open(
                            root.resolve(LOCK),
                            StandardOpenOption.CREATE,
                            StandardOpenOption.READ,
                            StandardOpenOption.WRITE);
            DataFolder folder = new DataFolder(root, lockFile);
            try {
                folder.lock();
                folder.prepare();
                return folder;
            } catch (IOException | RuntimeException e) {
                lockFile.close();
                throw e;
            }
        } catch (IOException e) {
            throw FlussLiteException.of(
                    ErrorCode.STORAGE,
                    "Cannot use %s as the data folder (%s). Give --data-dir a folder that you can"
                            + " write to.",
                    root,
                    e instanceof FileAlreadyExistsException ? e.getMessage() + " is a file" : e);
        }
    }

    Path root() {
        return root;
    }

    void warnIfOpenToAll() throws IOException {
        if (Disk.isOpenToAll(root)) {
            LOG.warn(
                    "Every user of this machine may read the rows in {} without logging in. Close it with `chmod o= {}`.",
                    root,
                    root);
        }
    }

    Path identity() {
        return root.resolve("node.json");
    }

    boolean hasRows() throws IOException {
        return !Disk.list(buckets()).isEmpty();
    }

    /** Tells this folder from a copy of it, also from one at the same path on another machine. */
    String location() throws IOException {
        BasicFileAttributes lock =
                Files.readAttributes(root.resolve(LOCK), BasicFileAttributes.class);
        return root.toRealPath() + " " + lock.fileKey() + " " + machine();
    }

    /** Exists while the folder is being filled from a backup. */
    Path restoreMark() {
        return root.resolve(RESTORING);
    }

    Path zooKeeper() {
        return root.resolve(ZOOKEEPER);
    }

    Path buckets() {
        return root.resolve(BUCKETS);
    }

    /** Emptied at each start. */
    Path scratch() {
        return root.resolve(SCRATCH);
    }

    Path defaultRemote() {
        return root.resolve("remote");
    }

    @Override
    public void close() throws IOException {
        try (lockFile) {
            Disk.deleteTree(scratch());
        }
    }

    /** Without a name lookup, which can take seconds. */
    private static String machine() throws IOException {
        Path name = Path.of("/proc/sys/kernel/hostname");
        return Files.isReadable(name) ? Files.readString(name).strip() : "";
    }

    private static void requireOurs(Path root) throws IOException {
        if (Files.exists(root.resolve(RESTORING))) {
            throw FlussLiteException.invalid(
                    "The restore into %s has not finished. If it was cut short, empty the folder and restore again.",
                    root);
        }
        Path format = root.resolve(FORMAT);
        if (Files.exists(format)) {
            Json.readVersioned(
                    Files.readAllBytes(format), Empty.class, VERSION, "The data folder " + root);

            return;
        }
        for (String name : List.of(ZOOKEEPER, BUCKETS, SCRATCH)) {
            if (Files.exists(root.resolve(name))) {
                throw FlussLiteException.invalid(
                        "%s is not a fluss-lite data folder (it has no %s), and its '%s' would be"
                                + " overwritten. Give --data-dir an empty or new folder.",
                        root, FORMAT, name);
            }
        }
    }

    /** The system releases the lock when the process ends, however it ends. */
    private void lock() throws IOException {
        if (lockFile.tryLock() == null) {
            ByteBuffer pid = ByteBuffer.allocate(Long.SIZE);
            int length = Disk.read(lockFile, pid, 0);
            throw FlussLiteException.invalid(
                    "The data folder %s is locked by another server (process %s). Stop that one, or"
                            + " use another folder with --data-dir.",
                    root, new String(pid.array(), 0, length, UTF_8).strip());
        }
        Disk.write(lockFile.truncate(0), UTF_8.encode(ProcessHandle.current().pid() + "\n"), 0);
    }

    private void prepare() throws IOException {
        if (!Files.exists(root.resolve(FORMAT))) {
            Disk.replace(root.resolve(FORMAT), Json.writeVersioned(new Empty(), VERSION));
        }
        Disk.deleteTree(scratch());
    }
}
