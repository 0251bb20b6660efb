package io.flusslite.server.bucket;

import io.flusslite.server.kv.KvEngine;
import java.time.InstantSource;
import java.util.concurrent.Executor;

/**
 * What all the buckets of a node share.
 *
 * @param leaderEpoch higher than that of any earlier leader of these buckets
 * @param owners runs the buckets' tasks, which block on the disk
 */
public record BucketContext(
        int leaderEpoch,
        long segmentBytes,
        Durability durability,
        KvEngine kv,
        SnapshotFiles snapshots,
        Executor owners,
        InstantSource clock) {}
