package io.flusslite.e2e.differential;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.flusslite.e2e.Testbed;
import io.flusslite.testkit.flink.RunningJob;
import io.flusslite.testkit.junit.FlussLite;
import io.flusslite.testkit.junit.TestTable;
import io.flusslite.testkit.rows.Values;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random queries on random tables give what they give on the same rows in Flink's memory. For more
 * than CI runs, set {@code -Ddifferential.seeds=COUNT} and {@code -Ddifferential.first=SEED}.
 */
class DifferentialIT {
    private static final int SCANS = 14;
    private static final int LOOKUPS = 4;
    private static final int PROBES = 60;
    private static final List<String> ZONES = List.of("America/New_York", "Asia/Kolkata", "UTC");

    /** It snapshots only when told to, and soon drops from its disk what is tiered. */
    @RegisterExtension
    final FlussLite lite =
            Testbed.sharedOptions()
                    .option("kv.snapshot.interval", "1h")
                    .option("log.retention.check-interval", "100ms")
                    .build();

    private record Check(String mode, Query query, Supplier<Map<Object, Long>> actual) {}

    private final Map<String, Supplier<Map<Object, Long>>> expected = new HashMap<>();
    private RandomTable model;
    private ZoneId zone;
    private String setting;

    static IntStream seeds() {
        int first = Integer.getInteger("differential.first", 0);
        return IntStream.range(first, first + Integer.getInteger("differential.seeds", 4));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void everyWayOfReadingAgreesWithFlink(int seed) throws Exception {
        Random random = new Random(new SplittableRandom(seed).nextLong());
        zone = ZoneId.of(ZONES.get(seed % ZONES.size()));
        model = new RandomTable(seed, random);
        RandomQueries queries = new RandomQueries(model, random, zone);
        setting = "Seed %d, in %s: %s".formatted(seed, zone, model.ddl());
        lite.sql().execute(model.ddl());
        TestTable table = lite.table("t");
        for (int write = 0; write < 3; write++) {
            model.writeTo(table);
            table.tier();
        }
        if (model.isKeyed()) {
            table.snapshot();
        }
        model.writeTo(table);

        // This job meets the last writes, and their partitions, while it runs.
        QueryJob unbounded = new QueryJob(lite, RuntimeExecutionMode.STREAMING, 1, zone);
        List<Query> scans = draw(queries::scan, SCANS);
        List<Query> streams = scans.stream().filter(query -> !query.counts()).toList();
        List<Check> live = new ArrayList<>();
        streams.stream()
                .limit(SCANS / 4)
                .forEach(
                        query ->
                                live.add(
                                        plan(
                                                "unbounded",
                                                unbounded,
                                                query.streaming(query.hints()))));
        RunningJob running = unbounded.start().awaitRunning();
        model.writeTo(table);
        model.writeTo(table);
        if (model.isKeyed() && random.nextBoolean()) {
            table.snapshot();
        }

        QueryJob batch =
                new QueryJob(lite, RuntimeExecutionMode.BATCH, random.nextInt(1, 3), zone)
                        .with("model_rows", model.rows());
        QueryJob bounded = new QueryJob(lite, RuntimeExecutionMode.STREAMING, 1, zone);
        List<Check> checks = new ArrayList<>();
        for (Query query : scans) {
            expect(batch, query);
            checks.add(plan("batch", batch, query));
        }
        for (Query query : streams.subList(SCANS / 4, streams.size() * 2 / 3 + 1)) {
            String options =
                    "'scan.bounded.mode' = 'latest-offset', 'scan.startup.mode' = '%s'"
                            .formatted(random.nextBoolean() ? "full" : "earliest");
            checks.add(plan("bounded streaming", bounded, query.streaming(options)));
        }
        if (model.isKeyed()) {
            bounded.with("model_rows", model.rows()).with("probes", probes());
            for (Query query : draw(queries::lookup, LOOKUPS)) {
                expect(bounded, query);
                checks.add(plan("lookup", bounded, query));
            }
        }
        Query doomed = queries.wholeKeys();
        if (model.isKeyed()) {
            expect(batch, doomed);
        }
        for (RunningJob job : List.of(batch.start(), bounded.start())) {
            assertThatCode(job::awaitFinished).as("%s", setting).doesNotThrowAnyException();
        }

        assertAgree(checks);
        running.awaitThat(() -> assertAgree(live));
        if (model.isKeyed()) {
            String delete = doomed.onTable().replaceFirst("SELECT .*? FROM", "DELETE FROM");
            assertThatCode(() -> batch.execute(delete))
                    .as("%s%n%s", setting, delete)
                    .doesNotThrowAnyException();
            Set<Object> gone = expected.get(doomed.onModel()).get().keySet();
            List<Row> kept =
                    model.rows().stream()
                            .filter(row -> !gone.contains(Values.comparable(row)))
                            .toList();
            assertThatCode(() -> table.assertRows(kept))
                    .as("%s%n%s", setting, delete)
                    .doesNotThrowAnyException();
        }
    }

    /** Leaves out the few queries that Flink cannot plan even on its own table. */
    private List<Query> draw(Supplier<Query> queries, int count) {
        QueryJob trial =
                new QueryJob(lite, RuntimeExecutionMode.STREAMING, 1, zone)
                        .with("model_rows", model.rows())
                        .with("probes", model.rows());
        List<Query> drawn =
                Stream.generate(queries)
                        .limit(2L * count)
                        .filter(query -> trial.plans(query.onModel()))
                        .limit(count)
                        .toList();
        assertThat(drawn).as("%s", setting).hasSize(count);
        return drawn;
    }

    /** Keys that are there, that were deleted, that are NULL, and that may never have been. */
    private List<Row> probes() {
        List<Row> probes = new ArrayList<>();
        for (int i = 0; i < PROBES; i++) {
            Row probe = Row.copy(model.anyRow());
            if (i % 3 == 0) {
                String column = model.pick(model.placingColumns());
                probe.setField(
                        model.names().indexOf(column),
                        i % 2 == 0 ? null : model.pick(model.domain(column).values()));
            }
            probes.add(probe);
        }
        return probes;
    }

    private void expect(QueryJob job, Query query) {
        expected.put(query.onModel(), add(job, query.onModel()));
    }

    private Check plan(String mode, QueryJob job, Query query) {
        return new Check(mode, query, add(job, query.onTable()));
    }

    private Supplier<Map<Object, Long>> add(QueryJob job, String query) {
        try {
            return job.add(query);
        } catch (RuntimeException | AssertionError e) {
            throw new AssertionError(setting + "\nCannot plan " + query, e);
        }
    }

    private void assertAgree(List<Check> checks) {
        List<String> faults = checks.stream().flatMap(check -> fault(check).stream()).toList();
        if (!faults.isEmpty()) {
            throw new AssertionError(setting + "\n" + String.join("\n", faults));
        }
    }

    /** With a limit, any of the rows will do. */
    private Optional<String> fault(Check check) {
        Map<Object, Long> all = expected.get(check.query().onModel()).get();
        Map<Object, Long> actual = check.actual().get();
        long wanted = Math.min(size(all), check.query().limit().orElse(Integer.MAX_VALUE));
        List<Object> extra = beyond(actual, all);
        if (extra.isEmpty()
                && size(actual) == wanted
                && actual.values().stream().allMatch(count -> count > 0)) {
            return Optional.empty();
        }
        return Optional.of(
                "%s: %s%n  gave %d rows, not %d; extra: %.300s; missing: %.300s"
                        .formatted(
                                check.mode(),
                                check.query().onTable(),
                                size(actual),
                                wanted,
                                extra,
                                beyond(all, actual)));
    }

    private static List<Object> beyond(Map<Object, Long> these, Map<Object, Long> those) {
        return these.keySet().stream()
                .filter(row -> these.get(row) > those.getOrDefault(row, 0L))
                .limit(3)
                .toList();
    }

    private static long size(Map<Object, Long> counts) {
        return counts.values().stream().mapToLong(count -> count).sum();
    }
}
