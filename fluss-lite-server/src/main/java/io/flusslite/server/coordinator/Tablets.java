package io.flusslite.server.coordinator;

import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.server.control.Scope;
import io.flusslite.server.retention.BucketHistory;
import io.flusslite.server.tiering.TieredLog;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** What the coordinator needs from those who serve buckets. No call waits for a bucket. */
public interface Tablets {
    /** Starts to serve a table, as yet with no partition, or takes up its new options. */
    void serve(TableInfo table);

    /** Starts to serve a partition's buckets. Their histories have been published before. */
    void serve(long tableId, Partition partition);

    /** Tells a bucket what it retains, before anything that this leaves out is deleted. */
    void publish(BucketId bucket, BucketHistory history);

    /** Stops serving at once, and completes when all local and remote files are gone. */
    CompletableFuture<?> drop(Scope scope);

    /** Takes a snapshot of a bucket whose log must have reached {@code offset}. */
    CompletableFuture<?> snapshot(BucketId bucket, long offset);

    /** The log of each bucket that is open and in service. */
    Map<BucketId, TieredLog> logs();
}
