package io.flusslite.bench.workload;

import io.flusslite.bench.contender.Contender;
import io.flusslite.bench.contender.Table;
import io.flusslite.bench.data.Checksum;
import io.flusslite.bench.data.DataSet;
import io.flusslite.bench.data.RandomRows;
import io.flusslite.bench.data.Row;
import io.flusslite.bench.flink.SqlRead;
import io.flusslite.bench.process.Patience;
import io.flusslite.common.column.ChangeKind;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;

/** Three users of one server at once, each at a steady pace, who check all that they read. */
final class MixedLoad {
    private static final int ROWS_PER_SECOND = 20_000;
    private static final int KEYS = 20 * ROWS_PER_SECOND;
    private static final Duration BETWEEN_JOBS = Duration.ofSeconds(20);

    private final Contender<Row> server;
    private final DataSet keyed = RandomRows.generate(KEYS);
    private final DataSet few = keyed.share((double) ROWS_PER_SECOND / KEYS);
    private final List<CompletableFuture<Void>> users;
    private volatile boolean stopping;

    MixedLoad(Contender<Row> server) {
        this.server = server;
        users =
                List.of(
                        Patience.begin(this::appendAndTail),
                        Patience.begin(this::upsertAndLookUp),
                        Patience.begin(() -> every(BETWEEN_JOBS, step -> withIdleJob(() -> {}))));
    }

    void throwAnyFailure() {
        users.stream().filter(CompletableFuture::isDone).forEach(Patience::join);
    }

    void stop() {
        stopping = true;
        users.forEach(Patience::join);
    }

    /** Makes a table, has a Flink job lease and read its snapshot, and in the end drops it. */
    void withIdleJob(Runnable meanwhile) {
        Loaded loaded = Load.inserts(server, few).fill();
        try (Table<?> table = loaded.table();
                SqlRead sql = new SqlRead(table.sqlAddress(), few.layout())) {
            table.awaitSnapshots();
            sql.whileIdle(loaded.expected(), meanwhile);
        }
    }

    private void appendAndTail() {
        Load<Row> load = Load.appends(server, few, 1);
        try (Table<Row> table = load.createTable();
                Table.Scanner tail =
                        table.newScanner(
                                few.layout(),
                                Collections.nCopies(table.endOffsets().size(), Long.MAX_VALUE))) {
            every(
                    Duration.ofSeconds(1),
                    step -> {
                        load.writeTo(table);
                        load.log().verify(tail.read(load.writes()));
                    });
        }
    }

    private void upsertAndLookUp() {
        List<List<Row>> versions = List.of(keyed.version(0), keyed.version(1));
        int slices = KEYS / ROWS_PER_SECOND;
        try (Table<Row> table = Load.inserts(server, few).createTable()) {
            every(
                    Duration.ofSeconds(1),
                    step -> {
                        int from = step % slices * ROWS_PER_SECOND;
                        List<Row> rows =
                                versions.get(step / slices % versions.size())
                                        .subList(from, from + ROWS_PER_SECOND);
                        table.write(List.of(rows));
                        Checksum.of(ChangeKind.INSERT, rows).verify(table.lookUp(rows));
                    });
        }
    }

    private void every(Duration period, IntConsumer work) {
        for (int step = 0; !stopping; step++) {
            long start = System.nanoTime();
            work.accept(step);
            Patience.letPass(period.minusNanos(System.nanoTime() - start));
        }
    }
}
