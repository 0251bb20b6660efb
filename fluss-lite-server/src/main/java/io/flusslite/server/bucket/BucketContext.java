package io.flusslite.server.bucket;

import io.flusslite.server.disk.DiskSpace;
import io.flusslite.server.kv.KvEngine;
import io.flusslite.server.tiering.RemoteTier;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.Executor;

/**
 * What all the buckets of a node share.
 *
 * @param owners runs the buckets' tasks, which block on the disk
 * @param recoverers runs those that may block on the remote store too
 */
public record BucketContext(
        ClusterLink cluster,
        LogSettings log,
        DiskSpace disk,
        KvEngine kv,
        SnapshotFiles snapshots,
        RemoteTier remote,
        Executor owners,
        Executor recoverers,
        InstantSource clock) {

    /**
     * How logs are written.
     *
     * @param rollAge how old the active segment may get; absent if only its size ends it
     * @param acceptsGap see {@link LostLog}
     */
    public record LogSettings(
            long segmentBytes,
            Durability durability,
            Optional<Duration> rollAge,
            boolean acceptsGap) {}
}
