package io.flusslite.client;

import io.flusslite.client.transport.Transport;
import io.flusslite.common.api.PublicApi;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.JavaValues;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.table.WrittenColumns;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows to one table. Each reaches its bucket once and in order, through lost connections and
 * server restarts. A row is durable when a later {@link #flush} or {@link #close} has returned.
 *
 * <p>A write that throws because of its row has written nothing, and the writer stays usable. A
 * failure to deliver ends the writer for good: see {@link #failure}. Thread-safe, though threads
 * that share a writer take turns.
 */
@PublicApi
public final class TableWriter implements RowWriter {
    private final Transport transport;
    private final TablePath path;
    private final Duration batchTimeout;
    private final long maxUnacknowledgedBytes;
    private final JavaRowEncoder wholeRow;
    private final JavaRowEncoder keyOnly;
    private final Outbox outbox;

    /**
     * Guards the three fields below. It is held through a wait only while nothing is staged. The
     * client's own threads never wait for it: they set {@link #due}, which every holder looks at
     * after letting go.
     */
    private final ReentrantLock lock = new ReentrantLock();

    private final Staging staging;
    private final SendPolicy policy = new SendPolicy(System.nanoTime());
    private @Nullable Future<?> timeout;

    private final AtomicInteger stagedRows = new AtomicInteger();
    private volatile boolean dueWhenIdle;
    private volatile boolean due;
    private volatile boolean closed;

    TableWriter(Transport transport, WrittenColumns written, Map<String, String> options) {
        TableInfo table = written.table();
        Schema schema = table.schema();
        long bufferBytes = ClientOptions.WRITER_BUFFER_SIZE.get(options);
        long batchBytes = Math.min(ClientOptions.WRITER_BATCH_SIZE.get(options), bufferBytes / 2);
        this.transport = transport;
        path = table.path();
        batchTimeout = ClientOptions.WRITER_BATCH_TIMEOUT.get(options);
        staging = new Staging(written, Tokens.next(), batchBytes);
        maxUnacknowledgedBytes = bufferBytes - staging.maxBytes();
        wholeRow = new JavaRowEncoder(schema.columns(), schema.columns());
        keyOnly = new JavaRowEncoder(schema.columns(), schema.select(schema.primaryKey()));
        outbox =
                new Outbox(
                        transport,
                        table.id(),
                        path,
                        table.definition().autoPartitioning(),
                        options,
                        this::onIdle);
    }

    /** Writes a row with every column of the table. Waits only while the buffer is full. */
    @Override
    public <T> void write(ChangeKind kind, T value, RowEncoder<T> encoder) {
        lock.lock();
        try {
            outbox.requireOpen();
            if (staging.size() == 0) {
                outbox.awaitWeightAtMost(maxUnacknowledgedBytes);
            }
            staging.add(kind, value, encoder);
            stagedRows.setRelease(staging.size());
            if (staging.isFull()) {
                seal();
            } else if (staging.size() == 1) {
                planSeal();
            }
        } finally {
            lock.unlock();
            sealIfDue();
        }
    }

    /** Inserts a row of {@link JavaValues}. */
    public void append(@Nullable Object... values) {
        write(ChangeKind.INSERT, values, wholeRow);
    }

    /** Inserts or replaces a row of {@link JavaValues} in a primary-key table. */
    public void upsert(@Nullable Object... values) {
        write(ChangeKind.UPDATE_AFTER, values, wholeRow);
    }

    /** Takes a row of {@link JavaValues} out of the sums of an aggregation table. */
    public void retract(@Nullable Object... values) {
        write(ChangeKind.UPDATE_BEFORE, values, wholeRow);
    }

    /** Deletes the row, if any, that has these values in the primary key's columns. */
    public void delete(@Nullable Object... key) {
        write(ChangeKind.DELETE, key, keyOnly);
    }

    /** Waits until every row written so far is durable and visible. */
    @Override
    public void flush() {
        lock.lock();
        try {
            seal();
            outbox.awaitWeightAtMost(0);
        } finally {
            lock.unlock();
        }
    }

    @Override
    public CompletableFuture<FlussLiteException> failure() {
        return outbox.failure();
    }

    @Override
    public long bytesSent() {
        return outbox.bytesSent();
    }

    @Override
    public long pendingRows() {
        return closed ? 0 : stagedRows.get() + outbox.rows();
    }

    /** Ends the writer at once, from any thread. Rows that were not flushed may be lost. */
    @Override
    public void abort() {
        closed = true;
        outbox.end(FlussLiteException.invalid("The writer for %s is closed.", path));
    }

    /** Flushes, and ends the writer even if that fails. Does nothing after {@link #abort}. */
    @Override
    public void close() {
        if (closed) {
            return;
        }
        lock.lock();
        try {
            flush();
        } finally {
            abort();
            lock.unlock();
        }
    }

    private void planSeal() {
        // Set before the outbox is looked at, so that an answer in between is not missed.
        dueWhenIdle = policy.momentAt(System.nanoTime()) == SendPolicy.Moment.WHEN_IDLE;
        if (dueWhenIdle && outbox.rows() == 0) {
            seal();
        } else {
            timeout = transport.schedule(this::sealSoon, batchTimeout);
        }
    }

    private void onIdle() {
        if (dueWhenIdle) {
            sealSoon();
        }
    }

    private void sealSoon() {
        due = true;
        sealIfDue();
    }

    private void sealIfDue() {
        while (due && lock.tryLock()) {
            try {
                seal();
            } finally {
                lock.unlock();
            }
        }
    }

    private void seal() {
        due = false;
        dueWhenIdle = false;
        if (timeout != null) {
            timeout.cancel(false);
            timeout = null;
        }
        int rows = staging.size();
        if (rows == 0) {
            return;
        }
        try {
            outbox.send(staging.seal());
        } catch (RuntimeException | Error e) {
            outbox.fail(FlussLiteException.from(e)); // Sequences may be spent, so none may follow.
        }
        stagedRows.setRelease(0);
        policy.sealed(rows, System.nanoTime());
    }
}
