package io.flusslite.server.coordinator;

import java.time.Duration;

/** The options that the coordinator's decisions depend on. */
public record CoordinatorSettings(
        int defaultBucketCount,
        int retainedSnapshots,
        Duration defaultLeaseDuration,
        Duration maxLogHold) {}
