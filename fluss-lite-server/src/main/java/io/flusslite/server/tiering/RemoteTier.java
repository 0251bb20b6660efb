package io.flusslite.server.tiering;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.manifest.Manifest;
import io.flusslite.common.manifest.ManifestJson;
import io.flusslite.common.segment.RemoteLogReader;
import io.flusslite.common.table.BucketId;
import io.flusslite.server.metastore.ManifestPointers;
import io.flusslite.server.remote.RemoteStore;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Set;
import java.util.zip.CRC32C;

/**
 * What all the remote logs of a node share.
 *
 * @param orphanAge the sweep may take an object that nothing names once it is this old
 */
public record RemoteTier(
        RemoteStore store,
        RemoteLogReader reader,
        ManifestPointers pointers,
        Janitor janitor,
        Duration orphanAge,
        InstantSource clock) {

    /** Whether uploads begun at {@code start} are safe from the sweep, and so may be committed. */
    public boolean mayStillCommit(Instant start) {
        return clock.instant().isBefore(start.plus(orphanAge.dividedBy(2)));
    }

    /** The keys of a manifest, and of all its segments. */
    public Set<String> keysNamedBy(BucketId bucket, ManifestPointers.Pointer pointer)
            throws IOException {
        return RemoteKeys.namedBy(bucket, pointer.manifestKey(), loadManifest(pointer));
    }

    Manifest loadManifest(ManifestPointers.Pointer pointer) throws IOException {
        String key = pointer.manifestKey();
        byte[] json = store.read(key);
        if (checksum(json) != pointer.crc32c()) {
            throw FlussLiteException.of(
                    ErrorCode.CORRUPT,
                    "The remote object %s fails its checksum. Restore it from a backup.",
                    store.locate(key));
        }
        return ManifestJson.read(json, "The remote object " + store.locate(key));
    }

    /**
     * Stores a manifest under a new key. The pointer holds its checksum, as its format has none.
     */
    ManifestPointers.Pointer storeManifest(BucketId bucket, Manifest manifest) throws IOException {
        String key = RemoteKeys.newManifest(bucket);
        byte[] json = ManifestJson.write(manifest);
        store.write(key, json);
        return new ManifestPointers.Pointer(
                key,
                checksum(json),
                manifest.startOffset(),
                manifest.highestCopiedEndOffset().orElse(0));
    }

    private static int checksum(byte[] bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes);
        return (int) crc.getValue();
    }
}
