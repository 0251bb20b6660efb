package io.flusslite.server.tablet;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.MaintenanceMessages;
import io.flusslite.common.table.BucketId;
import io.flusslite.server.control.Scope;
import io.flusslite.server.disk.Disk;
import io.flusslite.server.metastore.ManifestPointers;
import io.flusslite.server.metastore.MetadataCopy;
import io.flusslite.server.remote.RemoteStore;
import io.flusslite.server.retention.BucketHistory;
import io.flusslite.server.tiering.RemoteKeys;
import io.flusslite.server.tiering.RemoteTier;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * The files of a backup, which together are what a crash could have left.
 *
 * <p>While nothing is deleted, the staged rows are listed first, the metadata is read next, and the
 * logs' lengths last. So the metadata has every partition that a noted commit made, and each log
 * reaches every snapshot, manifest and commit note, and begins before them. Stores are left out:
 * the snapshots and the log rebuild them.
 */
public record BackupPlan(List<Part> parts) {
    public static final String METADATA = "metadata.json";
    public static final String REMOTE = "remote/";
    public static final String BUCKETS = "buckets/";

    private static final int MAX_ATTEMPTS = 5;
    private static final int MAX_FILES = 500_000;
    private static final int PAGE_OBJECTS = 1_000;

    /** Reads a range within a file. */
    interface Source {
        byte[] read(long position, int length) throws IOException;
    }

    record Part(MaintenanceMessages.BackupFile file, Source source) {
        Part(String name, long bytes, Source source) {
            this(new MaintenanceMessages.BackupFile(name, bytes), source);
        }
    }

    /** {@code metadata} is read while the coordinator changes nothing. */
    static BackupPlan take(Supplier<MetadataCopy> metadata, Tablet tablet, RemoteTier tier)
            throws IOException {
        List<Part> staged = new ArrayList<>();
        addListed(tier.store(), RemoteKeys.STAGED, RemoteKeys::isStaged, staged);
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            MetadataCopy before = metadata.get();
            byte[] encoded = before.encode();
            List<Part> parts = new ArrayList<>();
            parts.add(
                    new Part(
                            METADATA,
                            encoded.length,
                            (position, length) ->
                                    Arrays.copyOfRange(
                                            encoded, (int) position, (int) position + length)));
            staged.forEach(part -> add(parts, part));
            addRemote(before, tier, parts);
            addLogs(before, tablet, parts);
            // Otherwise a log may have a schema or an epoch that the metadata lacks.
            if (before.hasTablesOf(metadata.get())) {
                return new BackupPlan(parts);
            }
        }
        throw FlussLiteException.invalid(
                "Tables were changed or dropped during each of %d attempts. Back up when they are left alone.",
                MAX_ATTEMPTS);
    }

    private static void addRemote(MetadataCopy metadata, RemoteTier tier, List<Part> parts)
            throws IOException {
        Set<String> named = new HashSet<>();
        Map<BucketId, BucketHistory> histories = metadata.histories();
        Map<BucketId, ManifestPointers.Pointer> pointers = metadata.pointers();
        for (BucketId bucket : metadata.buckets()) {
            histories
                    .getOrDefault(bucket, BucketHistory.EMPTY)
                    .files()
                    .forEach(file -> named.add(file.key()));
            ManifestPointers.Pointer pointer = pointers.get(bucket);
            if (pointer != null) {
                named.addAll(tier.keysNamedBy(bucket, pointer));
            }
        }
        RemoteStore store = tier.store();
        addListed(store, "", named::remove, parts);
        if (!named.isEmpty()) {
            throw FlussLiteException.of(
                    ErrorCode.CORRUPT,
                    "The remote object %s is missing, so a backup would not be whole. Run `fluss-lite verify`.",
                    store.locate(named.iterator().next()));
        }
    }

    private static void addListed(
            RemoteStore store, String afterKey, Predicate<String> wanted, List<Part> parts)
            throws IOException {
        List<RemoteStore.Listed> page = store.list(afterKey, PAGE_OBJECTS);
        for (; !page.isEmpty(); page = store.list(page.get(page.size() - 1).key(), PAGE_OBJECTS)) {
            for (RemoteStore.Listed object : page) {
                if (wanted.test(object.key())) {
                    add(
                            parts,
                            new Part(
                                    REMOTE + object.key(),
                                    object.bytes(),
                                    (position, length) ->
                                            store.read(object.key(), position, length)));
                }
            }
        }
    }

    private static void addLogs(MetadataCopy metadata, Tablet tablet, List<Part> parts) {
        for (BucketId id : metadata.buckets()) {
            Map<Path, Long> files =
                    tablet.find(id).map(bucket -> bucket.logFiles().join()).orElse(Map.of());
            files.forEach(
                    (file, bytes) ->
                            add(
                                    parts,
                                    new Part(
                                            BUCKETS + Scope.path(id) + "/log/" + file.getFileName(),
                                            bytes,
                                            (position, length) ->
                                                    Disk.read(file, position, length))));
        }
    }

    private static void add(List<Part> parts, Part part) {
        if (parts.size() == MAX_FILES) {
            throw FlussLiteException.of(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A backup holds at most %d files. Stop the server and copy its folders instead.",
                    MAX_FILES);
        }
        parts.add(part);
    }
}
