package io.flusslite.client;

import io.flusslite.client.transport.CallGroup;
import io.flusslite.client.transport.Reply;
import io.flusslite.client.transport.Transport;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.Empty;
import io.flusslite.common.protocol.RowMessages.CloseView;
import io.flusslite.common.protocol.RowMessages.ReadRows;
import io.flusslite.common.protocol.RowMessages.RowPage;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.TableInfo;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The pages of a view of a bucket's live rows, which the bucket's leader keeps. */
final class ViewPages implements Pages {
    private static final Logger LOG = LoggerFactory.getLogger(ViewPages.class);

    /** The client is often closed next, and would take an unsent call with it. */
    private static final long CLOSE_WAIT_MILLIS = 500;

    private final Transport transport;
    private final BucketId bucket;
    private final String name;
    private final List<byte[]> keyPrefixes;
    private final List<Integer> columnIds;
    private final int pageBytes;
    private final long view = Tokens.next();
    private final AtomicBoolean ended = new AtomicBoolean();
    private final AtomicBoolean warned = new AtomicBoolean();
    private volatile boolean begun;

    ViewPages(
            Transport transport,
            TableInfo table,
            BucketId bucket,
            List<byte[]> keyPrefixes,
            List<Column> columns,
            int pageBytes) {
        this.transport = transport;
        this.pageBytes = pageBytes;
        this.bucket = bucket;
        this.keyPrefixes = List.copyOf(keyPrefixes);
        name = bucket.describe(table.path());
        columnIds = Column.ids(columns).stream().distinct().toList();
    }

    @Override
    public CompletableFuture<Encoded> request(Optional<byte[]> afterKey, CallGroup calls) {
        ReadRows request = new ReadRows(bucket, view, keyPrefixes, afterKey, columnIds, pageBytes);
        return calls.add(transport.exchange(Api.READ_ROWS, request, List.of()))
                .thenApply(this::accept);
    }

    @Override
    public void close() {
        if (ended.getAndSet(true)) {
            return;
        }
        CompletableFuture<Empty> call = transport.call(Api.CLOSE_VIEW, new CloseView(bucket, view));
        try {
            call.get(CLOSE_WAIT_MILLIS, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException e) {
            LOG.debug("The view of {} is left to expire: {}", name, e.toString());
        } finally {
            call.cancel(false);
        }
    }

    private Encoded accept(Reply<RowPage> page) {
        if (begun && page.message().fromNewView() && !warned.getAndSet(true)) {
            LOG.warn(
                    "The server lost its view of {}: it was idle for long, or the leader changed or restarted. The read goes on after its last key, so the remaining rows may be newer than those before.",
                    name);
        }
        begun = true;
        if (page.message().continueAfterKey().isEmpty()) {
            ended.set(true);
        }
        return new Encoded(page.payload(), page.message().continueAfterKey());
    }
}
