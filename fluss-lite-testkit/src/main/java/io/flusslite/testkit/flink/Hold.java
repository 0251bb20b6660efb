package io.flusslite.testkit.flink;

import io.flusslite.common.api.Internal;
import io.flusslite.common.api.PublicApi;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.flink.source.state.Split;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Stops a job's sources after an exact number of rows, counted over all their readers. They then
 * report that they have nothing, so checkpoints and savepoints go through as usual.
 *
 * <pre>{@code
 * Hold hold = flink.holdAfter(400).attachTo(env);
 * RunningJob job = flink.start(env);
 * hold.awaitHolding(job);
 * }</pre>
 *
 * <p>The count is exact for a source that emits at most one row for each poll, as ours does.
 */
@PublicApi
public final class Hold implements AutoCloseable {
    private static final String KEY = "fluss-lite-testkit.hold";
    private static final long UNLIMITED = Long.MAX_VALUE;

    private final Shared<Hold> shared = Shared.of(this);
    private final Set<HeldReader<?, ?>> readers = new LinkedHashSet<>();
    private long limit;
    private long emitted;

    /**
     * Polls under way. Each is paid for first, so that two readers cannot both emit the last row.
     */
    private int polls;

    private int readersStarted;

    Hold() {}

    /** Holds every source of the jobs that this environment runs, through SQL too. */
    public Hold attachTo(StreamExecutionEnvironment env) {
        env.configure(Configuration.fromMap(Map.of(KEY, shared.id())));
        return this;
    }

    /** Holds one source. One of Flink's legacy kind cannot be held, and is left as it is. */
    @Internal
    public void apply(PlannedJob.End end) {
        end.source().ifPresent(source -> end.replaceSource(new HeldSource<>(source, shared)));
    }

    /** Lets this many more rows by, and then holds. */
    public synchronized Hold allow(long rows) {
        if (rows < 0) {
            throw FlussLiteException.invalid("A hold cannot allow %d rows. Give 0 or more.", rows);
        }
        limit = rows > UNLIMITED - emitted ? UNLIMITED : emitted + rows;
        readers.forEach(HeldReader::wake);
        return this;
    }

    /** Ends the hold, until the next {@link #allow}. */
    public void resume() {
        allow(UNLIMITED);
    }

    /** The rows that have gone by, over all attempts and jobs. */
    public synchronized long emitted() {
        return emitted;
    }

    /** Whether all rows that were allowed have gone by. */
    public synchronized boolean isHolding() {
        return emitted >= limit && polls == 0;
    }

    /** Waits until {@link #isHolding}. */
    public void awaitHolding(RunningJob job) {
        job.awaitThat(this::assertHolding);
    }

    /** Makes every reader that runs now throw, which fails its task. */
    public synchronized void failReaders() {
        readers.forEach(HeldReader::fail);
    }

    /** How many readers have started, over all attempts and jobs. */
    @Internal
    public synchronized int readersStarted() {
        return readersStarted;
    }

    /** The splits of the fluss-lite readers that run, as each was when it last held or waited. */
    @Internal
    public synchronized List<Split> positions() {
        return readers.stream().flatMap(reader -> reader.positions().stream()).toList();
    }

    @Override
    public void close() {
        shared.forget();
    }

    static Optional<Hold> attachedTo(Configuration options) {
        return options.containsKey(KEY)
                ? Optional.of(new Shared<Hold>(options.getString(KEY, "")).get())
                : Optional.empty();
    }

    synchronized void onStart(HeldReader<?, ?> reader) {
        readers.add(reader);
        readersStarted++;
    }

    synchronized void onClose(HeldReader<?, ?> reader) {
        readers.remove(reader);
    }

    synchronized boolean isOpen() {
        return emitted + polls < limit;
    }

    synchronized boolean isUnlimited() {
        return limit == UNLIMITED;
    }

    synchronized boolean beginPoll() {
        boolean open = isOpen();
        polls += open ? 1 : 0;
        return open;
    }

    synchronized void endPoll(long rows) {
        boolean wasOpen = isOpen();
        polls--;
        emitted += rows;
        if (!wasOpen && isOpen()) {
            readers.forEach(HeldReader::wakeIfHeld);
        }
    }

    private synchronized void assertHolding() {
        if (!isHolding()) {
            throw new AssertionError(
                    isUnlimited()
                            ? "The hold was resumed, so it will never hold."
                            : "The sources have emitted %d rows, and hold after %d."
                                    .formatted(emitted, limit));
        }
    }
}
