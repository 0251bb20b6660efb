package io.flusslite.bench.contender;

import static java.util.Objects.requireNonNull;

import io.flusslite.bench.data.Checksum;
import io.flusslite.bench.process.Patience;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;

/**
 * A contender's table, with a client of its own that one thread uses. Closing drops it.
 *
 * @param <R> see {@link Contender}
 */
public interface Table<R> extends AutoCloseable {
    /** Whether writes append or upsert. */
    enum Kind {
        LOG,
        PRIMARY_KEY
    }

    /** Reads the log of all buckets from its start, with all columns. */
    interface Scanner extends AutoCloseable {
        /** Hashes every field of the rows that arrive within the time. */
        Checksum poll(Duration timeout);

        @Override
        void close();
    }

    /** How Flink SQL finds the table, and the options to read it with. */
    record SqlAddress(Map<String, String> catalog, String table, Map<String, String> hints) {}

    /** Writes the lists in order, and returns when every row is acknowledged. */
    void write(List<List<R>> passes);

    Scanner newScanner();

    /** The number of rows in the log, by the server's offsets. */
    long logRows();

    /** Whether each bucket's newest snapshot covers its whole log. */
    boolean isSnapshotCurrent();

    SqlAddress sqlAddress();

    @Override
    void close();

    /** Reads the log from its start until it has as many rows as given. */
    default Checksum readLog(long rows) {
        AtomicReference<Checksum> read = new AtomicReference<>(Checksum.EMPTY);
        try (Scanner scanner = newScanner()) {
            Patience.until(
                    rows + " rows of the log",
                    Duration.ZERO,
                    () ->
                            read.accumulateAndGet(
                                                    scanner.poll(Duration.ofSeconds(1)),
                                                    Checksum::plus)
                                            .rows()
                                    >= rows);
        }
        return requireNonNull(read.get());
    }

    /** Throws unless the whole log is as expected. */
    default void verifyLog(Checksum expected) {
        expected.verify(readLog(logRows()));
    }
}
