package io.flusslite.server.disk;

import static java.util.Objects.requireNonNull;

import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;

/** The few ways in which the server changes files. Each says what is durable when it returns. */
public final class Disk {
    /** The JDK keeps a direct buffer for each thread, as large as its largest transfer. */
    private static final int MAX_TRANSFER_BYTES = 256 << 10;

    /** What a large copy leaves free, for a ZooKeeper that may share the disk. */
    private static final long HEADROOM_BYTES = 64 << 20;

    private Disk() {}

    /** Throws unless the disk of a path can take a copy of this size without filling up. */
    public static void requireRoom(Path path, long bytes) throws IOException {
        if (Files.getFileStore(path).getUsableSpace() - bytes < HEADROOM_BYTES) {
            throw new FileSystemException(path.toString(), null, "no room for " + bytes + " bytes");
        }
    }

    /** Creates a folder and its parents, durably. */
    public static void createDirectories(Path directory) throws IOException {
        Path parent = directory.toAbsolutePath().getParent();
        if (parent != null && !Files.isDirectory(directory)) {
            createDirectories(parent);
            Files.createDirectories(directory);
            sync(parent);
        }
    }

    /** The same, with the folder for its owner alone. One that exists keeps its mode. */
    public static void createPrivateDirectory(Path directory) throws IOException {
        Path parent = directory.toAbsolutePath().getParent();
        if (parent != null && !Files.isDirectory(directory) && hasModes(directory)) {
            createDirectories(parent);
            Files.createDirectories(
                    directory,
                    PosixFilePermissions.asFileAttribute(
                            PosixFilePermissions.fromString("rwx------")));
            sync(parent);
        }
        createDirectories(directory);
    }

    /** Whether users outside its owner and group may enter a folder. */
    public static boolean isOpenToAll(Path directory) throws IOException {
        return hasModes(directory)
                && Files.getPosixFilePermissions(directory)
                        .contains(PosixFilePermission.OTHERS_EXECUTE);
    }

    private static boolean hasModes(Path path) {
        return path.getFileSystem().supportedFileAttributeViews().contains("posix");
    }

    /** Replaces a small file, durably. A crash leaves the old content or the new. */
    public static void replace(Path file, byte[] content) throws IOException {
        Path partial = partial(file);
        Files.write(partial, content);
        sync(partial);
        move(partial, file);
    }

    /** Replaces a small file. A kill leaves the old content or the new, a power cut anything. */
    public static void replaceUnsynced(Path file, byte[] content) throws IOException {
        Files.move(Files.write(partial(file), content), file, StandardCopyOption.ATOMIC_MOVE);
    }

    /** Writes a new file, and any folder that it needs, durably. */
    public static void create(Path file, InputStream content) throws IOException {
        Path folder = requireNonNull(file.getParent());
        createDirectories(folder);
        Files.copy(content, file);
        sync(file);
        sync(folder);
    }

    /** Renames a file or folder in one step, durably. */
    public static void move(Path from, Path to) throws IOException {
        Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
        sync(requireNonNull(to.toAbsolutePath().getParent()));
    }

    /** Makes a file's content, or a folder's entries, durable. */
    public static void sync(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ)) {
            channel.force(true);
        }
    }

    /** Deletes a file or a folder with its content, if it exists. Links are not followed. */
    public static void deleteTree(Path path) throws IOException {
        if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            for (Path child : list(path)) {
                deleteTree(child);
            }
        }
        Files.deleteIfExists(path);
    }

    /** A folder's entries, sorted; none if it does not exist. */
    public static List<Path> list(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.sorted().toList();
        } catch (NoSuchFileException e) {
            return List.of();
        }
    }

    /** Writes all that remains of the buffer at a position. Not durable. */
    public static void write(FileChannel channel, ByteBuffer bytes, long position)
            throws IOException {
        for (int done = 0; done < bytes.remaining(); ) {
            done += channel.write(part(bytes, done), position + done);
        }
    }

    /** Exactly {@code length} bytes of a file, from a position. */
    public static byte[] read(Path file, long position, int length) throws IOException {
        try (FileChannel channel = FileChannel.open(file)) {
            ByteBuffer bytes =
                    ByteBuffer.allocate(position + length <= channel.size() ? length : 0);
            if (read(channel, bytes, position) < length) {
                throw new EOFException(file + " ends before byte " + (position + length));
            }
            return bytes.array();
        }
    }

    /** Fills what remains of the buffer from a position; less only at the end of the file. */
    public static int read(FileChannel channel, ByteBuffer into, long position) throws IOException {
        int done = 0;
        while (done < into.remaining()) {
            int read = channel.read(part(into, done), position + done);
            if (read < 0) {
                break;
            }
            done += read;
        }
        return done;
    }

    /** The size of all files below a path. One that is missing, or goes meanwhile, counts as 0. */
    public static long bytesBelow(File path) {
        File[] entries = path.listFiles();
        return entries == null
                ? path.length()
                : Stream.of(entries).mapToLong(Disk::bytesBelow).sum();
    }

    private static Path partial(Path file) {
        return file.resolveSibling(file.getFileName() + ".partial");
    }

    private static ByteBuffer part(ByteBuffer bytes, int done) {
        return bytes.slice(
                bytes.position() + done, Math.min(MAX_TRANSFER_BYTES, bytes.remaining() - done));
    }
}
