package io.flusslite.server.tablet;

import io.flusslite.common.batch.BatchFilter;
import io.flusslite.common.segment.LogSlice;
import io.flusslite.common.segment.Stripe;
import io.flusslite.common.table.BucketId;
import io.flusslite.server.disk.Blocking;
import io.flusslite.server.log.LogView;
import io.flusslite.server.tiering.TieredLog;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/**
 * Remote log that is being read, or has been, and that no fetch has taken yet. A fetch never waits
 * on the remote store itself: it takes what is here, which starts the read of what follows. So
 * buckets are read in parallel, and a slow store holds up no local reader.
 */
final class ReadAhead {
    private static final int READ_BYTES = 2 << 20;
    private static final Duration UNCLAIMED = Duration.ofSeconds(10);

    /** A failure that nobody has asked about for this long may be of an outage that is over. */
    private static final Duration STALE_FAILURE = Duration.ofSeconds(1);

    /** What a reader will ask for next. */
    record Wanted(
            BucketId bucket, long offset, Optional<Set<Integer>> columnIds, BatchFilter filter) {}

    private final Executor threads;
    private final int maxReads;

    private record Read(CompletableFuture<LogSlice> slice, long wantedAtNanos) {}

    private final Map<Wanted, Read> reads = new HashMap<>();
    private boolean sweepIsPlanned;

    /** Each read holds about {@link #READ_BYTES} and one stripe. */
    ReadAhead(Executor threads, long memoryBytes) {
        this.threads = threads;
        maxReads = (int) Math.max(2, memoryBytes / (READ_BYTES + Stripe.TARGET_BYTES));
    }

    /** The read of a remote offset, started now if need be. Empty while there is no room for it. */
    synchronized Optional<CompletableFuture<LogSlice>> want(Wanted wanted, TieredLog log) {
        long now = System.nanoTime();
        Read read = reads.get(wanted);
        if (read != null
                && read.slice().isCompletedExceptionally()
                && now - read.wantedAtNanos() > STALE_FAILURE.toNanos()) {
            reads.remove(wanted);
            read = null;
        }
        if (read == null) {
            forgetUnclaimed();
            if (reads.size() >= maxReads) {
                return Optional.empty();
            }
        }
        CompletableFuture<LogSlice> slice = read != null ? read.slice() : start(wanted, log);
        reads.put(wanted, new Read(slice, now));
        planSweep();
        return Optional.of(slice);
    }

    /** Takes the front of a read that has ended, or throws its failure. Empty if there is none. */
    synchronized Optional<LogSlice> take(Wanted wanted, TieredLog log, LogView.ReadLimit limit) {
        Read read = reads.get(wanted);
        if (read == null || !read.slice().isDone()) {
            return Optional.empty();
        }
        reads.remove(wanted);
        LogSlice whole = read.slice().join();
        int count = limit.countWithin(whole.batches());
        if (count == 0) {
            reads.put(wanted, read);
            return Optional.empty();
        }
        boolean all = count == whole.batches().size();
        LogSlice front = all ? whole : LogSlice.of(whole.batches().subList(0, count));
        Wanted next =
                new Wanted(wanted.bucket(), front.endOffset(), wanted.columnIds(), wanted.filter());
        if (!all) {
            LogSlice rest =
                    new LogSlice(
                            whole.batches().subList(count, whole.batches().size()),
                            whole.endOffset());
            reads.putIfAbsent(
                    next, new Read(CompletableFuture.completedFuture(rest), System.nanoTime()));
        } else if (log.isRemote(next.offset()) && reads.size() < maxReads / 2) {
            want(next, log); // The other half of the room is for those who wait already.
        }
        return Optional.of(front);
    }

    /** So that a server that falls idle lets go of what its last readers left. */
    private void planSweep() {
        if (!sweepIsPlanned && !reads.isEmpty()) {
            sweepIsPlanned = true;
            CompletableFuture.delayedExecutor(
                            UNCLAIMED.toMillis(), TimeUnit.MILLISECONDS, Runnable::run)
                    .execute(this::sweep);
        }
    }

    private synchronized void sweep() {
        sweepIsPlanned = false;
        forgetUnclaimed();
        planSweep();
    }

    private void forgetUnclaimed() {
        long now = System.nanoTime();
        reads.values()
                .removeIf(
                        read ->
                                read.slice().isDone()
                                        && now - read.wantedAtNanos() > UNCLAIMED.toNanos());
    }

    private CompletableFuture<LogSlice> start(Wanted wanted, TieredLog log) {
        return Blocking.supply(
                () -> log.read(wanted.offset(), wanted.columnIds(), wanted.filter(), READ_BYTES),
                threads);
    }
}
