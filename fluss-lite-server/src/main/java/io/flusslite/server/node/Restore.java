package io.flusslite.server.node;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.MaintenanceMessages;
import io.flusslite.server.disk.Disk;
import io.flusslite.server.metastore.Connection;
import io.flusslite.server.metastore.EmbeddedZooKeeper;
import io.flusslite.server.metastore.Installation;
import io.flusslite.server.metastore.MetadataCopy;
import io.flusslite.server.remote.RemoteStore;
import io.flusslite.server.remote.RemoteStores;
import io.flusslite.server.tablet.BackupPlan;
import io.flusslite.server.tiering.RemoteKeys;
import java.io.ByteArrayOutputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import java.util.function.LongConsumer;

/**
 * Makes a single server's data folder and remote tier from a backup. It is a new installation, so
 * it may share {@code remote.data.dir} with the server that was backed up.
 */
public final class Restore {
    private Restore() {}

    /**
     * All or nothing. No server starts on a folder whose restore was killed.
     *
     * @param options those of the server that will use the folder
     * @param progress is told the size of each file that is done
     */
    public static void run(
            BackupArchive archive, Map<String, String> options, LongConsumer progress)
            throws IOException {
        ServerOptions.validate(options);
        Path root = ServerOptions.DATA_DIR.get(options);
        if (ServerOptions.ZOOKEEPER_ADDRESS.find(options).isPresent()) {
            throw FlussLiteException.invalid(
                    "A backup restores as a single server. Remove zookeeper.address here; with it, the server's first start moves the metadata there.");
        }
        if (Files.isRegularFile(root)
                || Disk.list(root).stream().anyMatch(entry -> !entry.endsWith("lost+found"))) {
            throw FlussLiteException.invalid(
                    "%s is not empty. Give --data-dir an empty or new folder.", root);
        }
        MaintenanceMessages.BackupContents contents = archive.contents();
        Installation installation = new Installation(UUID.randomUUID().toString());
        try (DataFolder folder = DataFolder.open(root)) {
            URI remoteRoot =
                    ServerOptions.REMOTE_DATA_DIR
                            .find(options)
                            .orElse(folder.defaultRemote().toUri());
            try (RemoteStore remote =
                    RemoteStores.open(RemoteStores.child(remoteRoot, installation.id()), options)) {
                try {
                    Disk.replace(folder.restoreMark(), new byte[0]);
                    MetadataCopy metadata = unpack(archive, contents, folder, remote, progress);
                    Identity.claim(folder, installation, contents.node());
                    writeMetadata(metadata, installation, folder);
                    Files.delete(folder.restoreMark());
                    Disk.sync(root);
                } catch (IOException | RuntimeException e) {
                    undo(folder, remote, e);
                    throw e;
                }
            }
        }
    }

    private static MetadataCopy unpack(
            BackupArchive archive,
            MaintenanceMessages.BackupContents contents,
            DataFolder folder,
            RemoteStore remote,
            LongConsumer progress)
            throws IOException {
        ByteArrayOutputStream metadata = new ByteArrayOutputStream();

        BackupArchive.Target place =
                (file, content) -> {
                    String name = file.name();
                    if (name.startsWith(BackupPlan.REMOTE)) {
                        remote.upload(
                                unclosable(content),
                                file.bytes(),
                                name.substring(BackupPlan.REMOTE.length()));
                    } else if (name.startsWith(BackupPlan.BUCKETS)) {
                        Disk.create(
                                folder.buckets()
                                        .resolve(name.substring(BackupPlan.BUCKETS.length())),
                                content);
                    } else if (name.equals(BackupPlan.METADATA)) {
                        content.transferTo(metadata);
                    }
                };
        for (MaintenanceMessages.BackupFile file : contents.files()) {
            archive.read(file, place);
            progress.accept(file.bytes());
        }
        return MetadataCopy.decode(metadata.toByteArray(), "The backup's metadata");
    }

    private static void writeMetadata(
            MetadataCopy metadata, Installation installation, DataFolder folder)
            throws IOException {

        try (EmbeddedZooKeeper own = EmbeddedZooKeeper.start(folder.zooKeeper());
                Connection zooKeeper = own.connect()) {
            metadata.write(zooKeeper, installation);
        }
    }

    private static void undo(DataFolder folder, RemoteStore remote, Exception failure) {
        try {
            for (String top : RemoteKeys.TOPS) {
                remote.deleteAll(top);
            }
            for (Path entry : Disk.list(folder.root())) {
                if (!entry.endsWith("lost+found")) {
                    Disk.deleteTree(entry);
                }
            }
        } catch (IOException | RuntimeException e) {
            failure.addSuppressed(e);
        }
    }

    /** The archive goes on to check the stream, which an upload might close. */
    private static InputStream unclosable(InputStream content) {
        return new FilterInputStream(content) {
            @Override
            public void close() {}
        };
    }
}
