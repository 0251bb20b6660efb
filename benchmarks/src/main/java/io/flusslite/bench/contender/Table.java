package io.flusslite.bench.contender;

import io.flusslite.bench.data.Checksum;
import io.flusslite.bench.data.Layout;
import io.flusslite.bench.process.Patience;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A contender's table, with a client of its own that one thread uses. Closing drops it.
 *
 * @param <R> see {@link Contender}
 */
public interface Table<R> extends AutoCloseable {
    /** How many lookups {@link #lookUp} keeps in flight. */
    int LOOKUP_WINDOW = 8_192;

    /** Whether writes append or upsert. */
    enum Kind {
        LOG,
        PRIMARY_KEY
    }

    /** Reads the log of all buckets from its start. */
    interface Scanner extends AutoCloseable {
        /** Hashes every field of the rows that arrive within the time. */
        Checksum poll(Duration timeout);

        /** Polls until it has as many rows as given. */
        default Checksum read(long rows) {
            Checksum[] read = {Checksum.EMPTY};
            Patience.until(
                    rows + " rows of the log",
                    Duration.ZERO,
                    () -> {
                        read[0] = read[0].plus(poll(Duration.ofSeconds(1)));
                        return read[0].rows() >= rows;
                    });
            return read[0];
        }

        @Override
        void close();
    }

    /** Finds rows by their primary key. */
    interface Lookups<R> extends AutoCloseable {
        /** Asks for a row's key. The result waits for the answer, and hashes it as an insert. */
        Supplier<Checksum> begin(R row);

        @Override
        default void close() {}
    }

    /** How Flink SQL finds the table, and the options to read it with. */
    record SqlAddress(Map<String, String> catalog, String table, Map<String, String> hints) {}

    /** Writes the lists in order, and returns when every row is acknowledged. */
    void write(List<List<R>> passes);

    /**
     * Appends each row as it comes, and leaves it to the client when to send. Returns when all are
     * acknowledged.
     */
    void append(Stream<R> rows);

    /** Reads some of the columns, and stops each bucket before its offset. */
    Scanner newScanner(Layout columns, List<Long> stopOffsets);

    Lookups<R> newLookups();

    /** Where each bucket's log ends, by the server's word. */
    List<Long> endOffsets();

    /** The folder of a bucket's local segments, which are named by their first offsets. */
    Path logFolder(int bucket);

    /** Returns when each bucket's newest snapshot covers its whole log. */
    void awaitSnapshots();

    SqlAddress sqlAddress();

    @Override
    void close();

    /** Looks up the keys of these rows, many at once, and hashes the rows found as inserts. */
    default Checksum lookUp(List<R> rows) {
        Queue<Supplier<Checksum>> inFlight = new ArrayDeque<>();
        Checksum found = Checksum.EMPTY;
        try (Lookups<R> lookups = newLookups()) {
            for (R row : rows) {
                if (inFlight.size() == LOOKUP_WINDOW) {
                    found = found.plus(inFlight.remove().get());
                }
                inFlight.add(lookups.begin(row));
            }
            return inFlight.stream().map(Supplier::get).reduce(found, Checksum::plus);
        }
    }

    /** The number of rows in the log. */
    default long logRows() {
        return endOffsets().stream().mapToLong(Long::longValue).sum();
    }

    /** Throws unless the whole log is as expected. */
    default void verifyLog(Layout layout, Checksum expected) {
        try (Scanner scanner = newScanner(layout, endOffsets())) {
            expected.verify(scanner.read(logRows()));
        }
    }
}
