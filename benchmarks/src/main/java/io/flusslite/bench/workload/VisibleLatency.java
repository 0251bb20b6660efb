package io.flusslite.bench.workload;

import io.flusslite.bench.contender.Aim;
import io.flusslite.bench.contender.Contender;
import io.flusslite.bench.contender.Table;
import io.flusslite.bench.data.Checksum;
import io.flusslite.bench.data.DataSet;
import io.flusslite.bench.process.Patience;
import io.flusslite.bench.race.Unit;
import io.flusslite.bench.race.Workload;
import io.flusslite.bench.race.Workload.Trial;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The 99th percentile of the time from an append until a reader has the row, at 1,000 rows a
 * second.
 */
public final class VisibleLatency implements Workload {
    private static final double SHARE_OF_ROWS = 0.005;
    private static final Duration BETWEEN_ROWS = Duration.ofMillis(1);

    /** At the timed pace the JIT takes a minute to finish, which a flat turn does not reveal. */
    private static final int QUICK_TURNS = 40;

    private static final Duration BETWEEN_QUICK_ROWS = BETWEEN_ROWS.dividedBy(5);

    @Override
    public String name() {
        return "visible-latency";
    }

    @Override
    public Unit unit() {
        return Unit.MICROSECONDS;
    }

    @Override
    public Aim aim() {
        return Aim.WRITE_LATENCY;
    }

    @Override
    public <R> Trial prepare(Contender<R> contender, DataSet data) {
        Load<R> load = Load.appends(contender, data.share(SHARE_OF_ROWS), 1);
        for (int turn = 0; turn < QUICK_TURNS; turn++) {
            slowMicros(load, BETWEEN_QUICK_ROWS);
        }
        return stopwatch -> {
            stopwatch.start();
            double micros = slowMicros(load, BETWEEN_ROWS);
            stopwatch.stop();
            return micros;
        };
    }

    private static <R> double slowMicros(Load<R> load, Duration between) {
        try (Table<R> table = load.createTable()) {
            return slowMicros(table, load, between);
        }
    }

    /**
     * The nth row that arrives is held against the nth that was sent. The first tenth opens
     * connections and files.
     */
    private static <R> double slowMicros(Table<R> table, Load<R> load, Duration between) {
        List<R> rows = load.passes().get(0);
        long[] sent = new long[rows.size()];
        long[] seen = new long[rows.size()];
        List<Long> noEnd = Collections.nCopies(table.endOffsets().size(), Long.MAX_VALUE);
        try (Table.Scanner scanner = table.newScanner(load.layout(), noEnd)) {
            CompletableFuture<Void> writing =
                    Patience.begin(() -> table.append(paced(rows, between, sent)));
            Checksum[] read = {Checksum.EMPTY};
            Patience.until(
                    "every row to arrive",
                    Duration.ZERO,
                    () -> {
                        int before = (int) read[0].rows();
                        read[0] = read[0].plus(scanner.poll(Duration.ofSeconds(1)));
                        Arrays.fill(seen, before, (int) read[0].rows(), System.nanoTime());
                        return read[0].rows() == rows.size();
                    });
            Patience.join(writing);
            load.log().verify(read[0]);
        }
        long[] nanos =
                IntStream.range(rows.size() / 10, rows.size())
                        .mapToLong(i -> seen[i] - sent[i])
                        .sorted()
                        .toArray();
        return nanos[nanos.length * 99 / 100] / 1e3;
    }

    /** Gives each row when it is due, and notes the time. */
    private static <R> Stream<R> paced(List<R> rows, Duration between, long[] sent) {
        long start = System.nanoTime();
        return IntStream.range(0, rows.size())
                .mapToObj(
                        i -> {
                            long due = start + i * between.toNanos();
                            Patience.letPass(Duration.ofNanos(due - System.nanoTime()));
                            sent[i] = System.nanoTime();
                            return rows.get(i);
                        });
    }
}
