package io.flusslite.flink.source.state;

import io.flusslite.common.admin.Snapshot;
import java.util.Optional;

/**
 * The enumerator's answer to a reader whose snapshot is gone.
 *
 * @param lost what the reader asked about
 * @param snapshot one that is now held in its place; absent if the bucket itself is gone
 */
public record Replacement(Hold lost, Optional<Snapshot> snapshot) {}
