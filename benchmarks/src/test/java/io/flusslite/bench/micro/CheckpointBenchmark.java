package io.flusslite.bench.micro;

import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.filter.Filter;
import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.CatalogMessages;
import io.flusslite.common.protocol.LeaseMessages.Acquire;
import io.flusslite.common.protocol.LeaseMessages.Renew;
import io.flusslite.common.table.KeyEncoder;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.type.DataType;
import io.flusslite.flink.source.enumerator.Effect;
import io.flusslite.flink.source.enumerator.Enumerator;
import io.flusslite.flink.source.enumerator.LeaseTerms;
import io.flusslite.flink.source.enumerator.Scan;
import io.flusslite.flink.source.reader.Chunk;
import io.flusslite.flink.source.reader.DataLossPolicy;
import io.flusslite.flink.source.reader.ReaderState;
import io.flusslite.flink.source.state.Report;
import io.flusslite.flink.source.state.Split;
import io.flusslite.flink.source.state.StartupMode;
import io.flusslite.flink.source.state.StateFormat;
import io.flusslite.server.retention.LeaseRules;
import io.flusslite.server.retention.Ledger;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/**
 * A source's bookkeeping for whole checkpoints, between which every split moves. An operation is
 * one split's share of one checkpoint, so the score stays level if the work is linear.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Fork(value = 1, jvmArgs = "-Xmx1g")
@Warmup(iterations = 10, time = 1)
@Measurement(iterations = 5, time = 1)
public class CheckpointBenchmark {
    private static final int SHARES = 10_000;
    private static final int BUCKETS_PER_PARTITION = 100;
    private static final Set<Integer> READERS = Set.of(0, 1, 2, 3);
    private static final LeaseId LEASE = new LeaseId("source", "run");
    private static final Duration LEASE_DURATION = Duration.ofDays(1);

    /** So long that a renewal follows each checkpoint. */
    private static final long INTERVAL_MILLIS =
            LeaseTerms.renewalIntervalMillis(LEASE_DURATION.toMillis());

    private static final Schema SCHEMA =
            Schema.builder().column("id", DataType.BIGINT).column("day", DataType.INT).build();
    private static final TableInfo TABLE =
            new TableInfo(
                    1,
                    new TablePath("db", "t"),
                    new TableDefinition(
                            SCHEMA, List.of("day"), Map.of(), Optional.empty(), Map.of()),
                    BUCKETS_PER_PARTITION,
                    0);

    @Param({"100", "1000", "10000"})
    public int splits;

    private final Ledger ledger = new Ledger();
    private final LeaseRules rules = new LeaseRules(ledger, LEASE_DURATION);
    private final KeyEncoder keys = new KeyEncoder(SCHEMA.columns(), List.of("id"));
    private final List<ReaderState> readers =
            READERS.stream()
                    .map(subtask -> new ReaderState(TABLE, keys, DataLossPolicy.FAIL))
                    .toList();
    private final Enumerator enumerator =
            new Enumerator(
                    new Scan(
                            TABLE,
                            StartupMode.EARLIEST,
                            OptionalLong.empty(),
                            false,
                            OptionalLong.empty(),
                            INTERVAL_MILLIS,
                            OptionalLong.empty(),
                            Filter.EVERY_ROW),
                    new LeaseTerms(LEASE, "benchmark", OptionalLong.empty()),
                    READERS.size(),
                    Optional.empty(),
                    0);
    private final RowBatch oneRow = new RowBatch(List.of());
    private long checkpointId;

    @Setup
    public void assignSplits() {
        if (splits <= 0 || splits % BUCKETS_PER_PARTITION != 0 || SHARES % splits != 0) {
            throw new IllegalArgumentException(
                    "splits must be a multiple of 100 that divides 10,000.");
        }
        oneRow.finishRow(ChangeKind.INSERT);
        READERS.forEach(enumerator::onReaderAdded);
        settle();
    }

    @Benchmark
    @OperationsPerInvocation(SHARES)
    public void checkpoint(Blackhole storage) {
        for (int shares = 0; shares < SHARES; shares += splits) {
            checkpointId++;
            storage.consume(StateFormat.write(enumerator.snapshot(checkpointId, now())));
            for (int subtask = 0; subtask < readers.size(); subtask++) {
                List<Split> positions = readOneRowOfEach(readers.get(subtask));
                positions.forEach(split -> storage.consume(StateFormat.write(split)));
                Report report = Report.atCheckpoint(checkpointId, positions);
                enumerator.onReport(subtask, sent(report, Report.class), now());
            }
            enumerator.onCheckpointComplete(checkpointId);
            settle();
        }
    }

    /** Each checkpoint moved each split by one row, and the lease must have followed. */
    @TearDown
    public void verifyLease() {
        long followed =
                ledger.lease(LEASE).orElseThrow().holds().values().stream()
                        .filter(hold -> hold.logOffset() == checkpointId)
                        .count();
        if (followed != splits) {
            throw new IllegalStateException(
                    "The lease followed " + followed + " of " + splits + " splits.");
        }
    }

    private List<Split> readOneRowOfEach(ReaderState reader) {
        for (Split split : reader.positions()) {
            long offset = split.logOffset();
            reader.open(new Chunk.LogRows(split.bucket(), oneRow, offset, 0, now(), offset + 1))
                    .advance();
        }
        return reader.positions();
    }

    /** Does what the enumerator decides, until it has nothing more to do. */
    private void settle() {
        List<Effect> effects;
        do {
            effects = enumerator.decide(READERS, now());
            for (Effect effect : effects) {
                if (effect instanceof Effect.Assign assign) {
                    assign.splits().forEach(readers.get(assign.subtask())::add);
                } else {
                    answer((Effect.Call<?, ?>) effect);
                }
            }
        } while (!effects.isEmpty());
    }

    private <Q, R> void answer(Effect.Call<Q, R> call) {
        Object answer = serve(sent(call.request(), call.api().request()));
        enumerator.onAnswer(call, sent(answer, call.api().response()));
    }

    private Object serve(Object request) {
        if (request instanceof CatalogMessages.ListPartitions) {
            return new CatalogMessages.Partitions(
                    IntStream.rangeClosed(1, splits / BUCKETS_PER_PARTITION)
                            .mapToObj(day -> new Partition(day, List.of(Integer.toString(day))))
                            .toList());
        }
        LeaseRules.Decision<?> decision =
                request instanceof Acquire acquire
                        ? rules.acquire(acquire, bucket -> true, now())
                        : rules.renew((Renew) request, now());
        decision.changes().forEach(ledger::apply);
        return decision.answer();
    }

    private long now() {
        return checkpointId * INTERVAL_MILLIS;
    }

    /** A message as it arrives, having been written and read. */
    private static <T> T sent(Object message, Class<T> type) {
        return Json.read(Json.write(message), type, "A message");
    }
}
