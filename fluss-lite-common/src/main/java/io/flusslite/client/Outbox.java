package io.flusslite.client;

import io.flusslite.client.transport.CallGroup;
import io.flusslite.client.transport.Divisible;
import io.flusslite.client.transport.Futures;
import io.flusslite.client.transport.Reply;
import io.flusslite.client.transport.Transport;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.CatalogMessages;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.protocol.TransactionMessages;
import io.flusslite.common.table.AutoPartitioning;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TablePath;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out the steps of a {@link SendQueue}, and lets threads wait for it to drain. Its lock is
 * held only for bookkeeping, so an answer never waits for a writing thread.
 */
final class Outbox {
    private static final Logger LOG = LoggerFactory.getLogger(Outbox.class);

    private final Transport transport;
    private final long tableId;
    private final TablePath path;
    private final Optional<AutoPartitioning> autoPartitioning;
    private final boolean createsPartitions;
    private final Runnable onIdle;
    private final SendQueue queue;
    private final CallGroup calls = new CallGroup();
    private final CompletableFuture<FlussLiteException> failure = new CompletableFuture<>();
    private volatile @Nullable FlussLiteException ending;
    private volatile Optional<TransactionMessages.TransactionId> committing = Optional.empty();

    /** {@code onIdle} runs, with no lock held, when the last batch has been acknowledged. */
    Outbox(
            Transport transport,
            long tableId,
            TablePath path,
            Optional<AutoPartitioning> autoPartitioning,
            Map<String, String> options,
            Runnable onIdle) {
        this.transport = transport;
        this.tableId = tableId;
        this.path = path;
        this.autoPartitioning = autoPartitioning;
        this.onIdle = onIdle;
        createsPartitions = ClientOptions.WRITER_CREATES_PARTITIONS.get(options);
        queue = new SendQueue(tableId);
    }

    /**
     * For references to staged rows. Those can no longer be refused, so an expired partition's are
     * dropped.
     */
    Outbox committing(TransactionMessages.TransactionId transaction) {
        committing = Optional.of(transaction);
        return this;
    }

    CompletableFuture<FlussLiteException> failure() {
        return failure.copy();
    }

    synchronized long rows() {
        return queue.rows();
    }

    synchronized long bytesSent() {
        return queue.bytesSent();
    }

    void send(List<SealedBatch> batches) {
        update(() -> batches.forEach(queue::add));
    }

    void requireOpen() {
        FlussLiteException reason = ending;
        if (reason != null) {
            throw Futures.here(reason);
        }
    }

    /** Waits until no more than this is unacknowledged. Calls time out, so the wait ends. */
    synchronized void awaitWeightAtMost(long weight) {
        try {
            while (queue.weight() > weight) {
                wait();
            }
        } catch (InterruptedException e) {
            throw Futures.interrupted(e);
        }
        requireOpen();
    }

    void fail(FlussLiteException cause) {
        FlussLiteException reason = cause.during("Cannot write to " + path);
        if (begin(reason)) {
            failure.complete(reason); // Before a flush that waits can throw it.
            finish(reason);
        }
    }

    /** Drops what is unacknowledged, and refuses more. */
    void end(FlussLiteException reason) {
        if (begin(reason)) {
            finish(reason);
        }
    }

    /** False if it has ended already. */
    private synchronized boolean begin(FlussLiteException reason) {
        if (ending != null) {
            return false;
        }
        ending = reason;
        return true;
    }

    private void finish(FlussLiteException reason) {
        synchronized (this) {
            queue.clear();
            notifyAll();
        }
        calls.end(reason);
    }

    private void update(Runnable change) {
        List<SendQueue.Step> steps;
        boolean idle;
        synchronized (this) {
            if (ending != null) {
                return;
            }
            change.run();
            steps = queue.takeSteps();
            idle = queue.rows() == 0;
            notifyAll();
        }
        for (SendQueue.Step step : steps) {
            if (step instanceof SendQueue.Send request) {
                Futures.handle(
                        calls.add(
                                transport.divide(
                                        Api.WRITE, request.buckets(), new Delivery(request))),
                        done -> {},
                        this::fail);
            } else if (step instanceof SendQueue.Resolve resolve) {
                Futures.handle(
                        resolve(resolve.partition()),
                        partition -> update(() -> queue.resolved(partition)),
                        cause -> onUnresolved(resolve.partition(), cause));
            }
        }
        if (idle) {
            onIdle.run();
        }
    }

    private void onUnresolved(List<String> partition, FlussLiteException cause) {
        if (committing.isPresent() && cause.code() == ErrorCode.PARTITION_EXPIRED) {
            LOG.warn(
                    "Passing over the rows for partition {} of {}, which is past its retention.",
                    partition,
                    path);
            update(() -> queue.discard(partition));
        } else {
            fail(cause);
        }
    }

    private CompletableFuture<Partition> resolve(List<String> values) {
        if (createsPartitions) {
            CatalogMessages.CreatePartition request =
                    new CatalogMessages.CreatePartition(
                            tableId, values, /* ifNotExists= */ true, Tokens.next());
            return calls.add(transport.call(Api.CREATE_PARTITION, request));
        }
        CatalogMessages.ListPartitions request = new CatalogMessages.ListPartitions(tableId);
        return calls.add(transport.call(Api.LIST_PARTITIONS, request))
                .thenApply(listing -> pick(listing.partitions(), values));
    }

    private Partition pick(List<Partition> partitions, List<String> values) {
        for (Partition partition : partitions) {
            if (partition.values().equals(values)) {
                return partition;
            }
        }
        // The coordinator's zone is unknown here, so this takes the one that is furthest behind.
        autoPartitioning.ifPresent(
                rule -> rule.requireKept(values, System.currentTimeMillis(), ZoneOffset.MIN));
        throw FlussLiteException.of(
                ErrorCode.PARTITION_NOT_FOUND,
                "There is no partition %s. Add it first, or set '%s' to true.",
                values,
                ClientOptions.WRITER_CREATES_PARTITIONS.key());
    }

    /** Frees each lane as soon as its own leader has answered. */
    private final class Delivery implements Divisible<DataMessages.Write, DataMessages.Written> {
        private final SendQueue.Send request;

        Delivery(SendQueue.Send request) {
            this.request = request;
        }

        @Override
        public Part<DataMessages.Write> part(List<BucketId> buckets) {
            SendQueue.Send part = request.only(buckets);
            return new Part<>(
                    new DataMessages.Write(part.message().buckets(), committing), part.payload());
        }

        @Override
        public void onAnswer(List<BucketId> buckets, Reply<DataMessages.Written> reply) {
            update(() -> queue.answered(request.only(buckets), reply.message()));
        }
    }
}
