package io.flusslite.bench.flink;

import static java.util.Objects.requireNonNull;

import io.flusslite.bench.data.Checksum;
import io.flusslite.bench.data.Layout;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;

/** What the sink of one job has seen so far. The job runs in this JVM, and finds it by its id. */
final class Tally implements AutoCloseable {
    private static final Map<String, Tally> OPEN = new ConcurrentHashMap<>();

    /** Longs from one subtask's pair to the next, so that no two share a cache line. */
    private static final int STRIDE = 16;

    private final String id = UUID.randomUUID().toString();
    private final Layout layout;
    private final Runnable onFirstRow;
    private final AtomicBoolean begun = new AtomicBoolean();
    private final CompletableFuture<Boolean> deployed = new CompletableFuture<>();
    private long rowsBeforeCrawl = Long.MAX_VALUE;

    /** For each subtask its count of rows and then its sum, which only it writes. */
    private final AtomicLongArray slots = new AtomicLongArray((Session.PARALLELISM + 1) * STRIDE);

    private Tally(Layout layout, Runnable onFirstRow) {
        this.layout = layout;
        this.onFirstRow = onFirstRow;
    }

    static Tally open(Layout layout, Runnable onFirstRow) {
        Tally tally = new Tally(layout, onFirstRow);
        OPEN.put(tally.id, tally);
        return tally;
    }

    static Tally withId(String id) {
        return requireNonNull(OPEN.get(id), id);
    }

    String id() {
        return id;
    }

    Layout layout() {
        return layout;
    }

    /** Completes, on Flink's thread, when the first of the sink's writers is made. */
    CompletableFuture<Boolean> deployed() {
        return deployed;
    }

    /**
     * Past so many rows each subtask takes only one a millisecond, so that a savepoint falls there.
     * Set it before the job runs.
     */
    void crawlAfter(long rows) {
        rowsBeforeCrawl = rows / Session.PARALLELISM;
    }

    void add(int subtask, long rowHash) {
        int slot = (subtask + 1) * STRIDE;
        long rows = slots.getPlain(slot);
        if (rows == 0 && begun.compareAndSet(false, true)) {
            onFirstRow.run();
        }
        slots.setPlain(slot + 1, slots.getPlain(slot + 1) + rowHash);
        slots.setRelease(slot, rows + 1);
        if (rows > rowsBeforeCrawl) {
            LockSupport.parkNanos(1_000_000);
        }
    }

    /** The sum is only sure to match the count once no more rows arrive. */
    Checksum total() {
        Checksum total = Checksum.EMPTY;
        for (int slot = STRIDE; slot < slots.length(); slot += STRIDE) {
            total = total.plus(new Checksum(slots.get(slot), slots.get(slot + 1)));
        }
        return total;
    }

    @Override
    public void close() {
        OPEN.remove(id);
    }
}
