package io.flusslite.server.kv;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Scheduler;
import com.github.benmanes.caffeine.cache.Ticker;
import io.flusslite.common.protocol.DataMessages.SnapshotPage;
import io.flusslite.common.protocol.RowMessages.ReadRows;
import io.flusslite.common.protocol.RowMessages.RowPage;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.server.response.Response;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Executor;

/**
 * The views that readers are part of the way through. A page names its own position, so a reader
 * whose view is gone goes on from a new one. Thread-safe.
 */
public final class OpenViews {
    static final int MAX_OPEN = 4_096;
    static final Duration MAX_IDLE = Duration.ofMinutes(10);

    /** How long a close is remembered, for a page that it has overtaken. */
    private static final Duration CLOSE_MEMORY = Duration.ofMinutes(1);

    private record Name(BucketId bucket, long view) {}

    private final Cache<Name, KvView> views;
    private final Cache<Name, Boolean> closed;

    /** Views are closed on {@code closers}, since that waits for a page that is being read. */
    public OpenViews(Executor closers) {
        this(closers, Ticker.systemTicker());
    }

    OpenViews(Executor closers, Ticker clock) {
        views =
                Caffeine.newBuilder()
                        .maximumSize(MAX_OPEN)
                        .expireAfterAccess(MAX_IDLE)
                        .ticker(clock)
                        .scheduler(Scheduler.systemScheduler())
                        .executor(closers)
                        .<Name, KvView>removalListener(
                                (name, view, cause) -> requireNonNull(view).close())
                        .build();
        closed =
                Caffeine.newBuilder()
                        .maximumSize(MAX_OPEN)
                        .expireAfterWrite(CLOSE_MEMORY)
                        .ticker(clock)
                        .executor(Runnable::run)
                        .build();
    }

    /** Blocks on the disk. If the reader has no view, it gets one of {@code store} as it is now. */
    public Response<RowPage> read(KvStore store, TableDefinition table, ReadRows request) {
        Name name = new Name(request.bucket(), request.view());
        Optional<KvView> kept =
                Optional.ofNullable(views.getIfPresent(name)).filter(KvView::isOpen);
        KvView view = kept.orElseGet(store::openView);
        boolean goesOn = false;
        try {
            byte[] afterKey = request.afterKey().orElse(new byte[0]);
            Response<SnapshotPage> page =
                    KvReads.page(
                            sink -> view.scan(request.keyPrefixes(), afterKey, sink),
                            table,
                            request.columnIds(),
                            request.maxBytes());
            Optional<byte[]> lastKey = page.message().continueAfterKey();
            if (lastKey.isPresent()) {
                if (kept.isEmpty()) {
                    views.put(name, view);
                }
                goesOn = closed.getIfPresent(name) == null; // After the put, so no close is missed.
            }
            return new Response<>(new RowPage(lastKey, kept.isEmpty()), page.payload());
        } finally {
            if (!goesOn) {
                views.asMap().remove(name, view);
                view.close();
            }
        }
    }

    /** Never blocks. */
    public void close(BucketId bucket, long view) {
        Name name = new Name(bucket, view);
        closed.put(name, true);
        views.invalidate(name);
    }

    /** Closes what is past the limits now, which otherwise happens in the background. */
    void tidy() {
        views.cleanUp();
    }
}
