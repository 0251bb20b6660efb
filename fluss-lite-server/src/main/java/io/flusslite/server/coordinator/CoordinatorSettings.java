package io.flusslite.server.coordinator;

import io.flusslite.server.replication.InSyncRules;
import java.time.Duration;

/** The options that the coordinator's decisions depend on. */
public record CoordinatorSettings(
        int defaultBucketCount,
        int defaultReplicationFactor,
        InSyncRules inSyncRules,
        int retainedSnapshots,
        Duration defaultLeaseDuration,
        Duration maxLogHold,
        Duration maxPinDuration) {}
