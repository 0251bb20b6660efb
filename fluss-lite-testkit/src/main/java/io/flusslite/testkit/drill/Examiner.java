package io.flusslite.testkit.drill;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.MergeEngine;
import io.flusslite.testkit.drill.DrillReport.Result;
import io.flusslite.testkit.drill.DrillReport.Verdict;
import io.flusslite.testkit.flink.Failures;
import io.flusslite.testkit.rows.Difference;
import io.flusslite.testkit.rows.RowSet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.SplittableRandom;

/** Runs the trials of one drill, and judges each against the job's undisturbed result. */
final class Examiner {
    private static final int KEYS_SHOWN = 5;
    private static final String WHY_NOT_DETERMINISTIC =
            "Undisturbed runs on the same input gave different results, so a restore cannot be judged. Look for clocks, random numbers, processing time, late rows, sums of floating-point numbers, or a result that depends on the order of different keys.";

    private static final String UPSERTS_NEED_A_KEY =
            "A sink gets upserts, and the drill does not know their key, so every version of a row counts. Drill the SELECT alone, write to a fluss-lite primary-key table, or call keyedBy.";

    private final Stage stage;
    private final DrillJob job;
    private final DrillJob changed;
    private final long seed;
    private final Map<DrillJob, Map<String, RowSet>> references = new HashMap<>();
    private String event = "";

    private boolean sawUpserts;
    private boolean checkedAgain;

    Examiner(Stage stage, DrillJob job, DrillJob changed, long seed) {
        this.stage = stage;
        this.job = job;
        this.changed = changed;
        this.seed = seed;
    }

    /** {@link Disturbance#UNDISTURBED} comes first. */
    Result examine(Disturbance disturbance) {
        long startNanos = System.nanoTime();
        Verdict verdict = Verdict.PASSED;
        List<String> details = List.of();
        event = "";
        try {
            if (disturbance == Disturbance.UNDISTURBED) {
                event =
                        reference(job).values().stream().mapToInt(RowSet::size).sum()
                                + " rows in the result";
            } else if (references.containsKey(job)) {
                judge(disturbance);
            } else {
                verdict = Verdict.NOT_RUN;
            }
        } catch (Setback setback) {
            verdict = setback.verdict();
            details = String.valueOf(setback.getMessage()).lines().toList();
        } catch (Exception | AssertionError e) {
            if (Thread.currentThread().isInterrupted()) {
                throw new FlussLiteException(
                        ErrorCode.UNAVAILABLE, "The drill was interrupted.", e);
            }
            verdict = Verdict.JOB_FAILED;
            details =
                    List.of(
                            e instanceof AssertionError timeout
                                    ? String.valueOf(timeout.getMessage())
                                    : Failures.describe(e));
        }
        return new Result(
                disturbance,
                verdict,
                event,
                details,
                Duration.ofNanos(System.nanoTime() - startNanos));
    }

    private void judge(Disturbance disturbance) throws Exception {
        // The upgrade comes first, since state that cannot be mapped makes the other runs needless.
        Map<String, RowSet> actual = run(job, disturbance);
        // A key that the changed job has not touched is as the old one left it.
        List<Map<String, RowSet>> expected =
                disturbance == Disturbance.UPGRADE
                        ? List.of(reference(changed), reference(job))
                        : List.of(reference(job));
        List<String> differences = compare(expected, actual);
        if (!differences.isEmpty()) {
            if (!checkedAgain) {
                checkedAgain = true;
                requireSame(reference(job), run(job, Disturbance.UNDISTURBED));
            }
            throw setback(Verdict.DIFFERED, differences, advice(disturbance));
        }
    }

    private Map<String, RowSet> reference(DrillJob definition) throws Exception {
        Map<String, RowSet> known = references.get(definition);
        if (known != null) {
            return known;
        }
        Map<String, RowSet> first = run(definition, Disturbance.UNDISTURBED);
        Setback.require(
                first.values().stream().anyMatch(rows -> rows.size() > 0),
                "The job's result is empty, so there is nothing to compare. Fill its tables with rows that reach a sink.");
        requireSame(first, run(definition, Disturbance.UNDISTURBED));
        references.put(definition, first);
        return first;
    }

    private Map<String, RowSet> run(DrillJob definition, Disturbance disturbance) throws Exception {
        // Each has its own numbers, so leaving one out changes no other.
        Random random =
                new Random(new SplittableRandom(seed + disturbance.name().hashCode()).nextLong());
        try (Trial trial = new Trial(stage)) {
            String done = new Scripts(trial, definition, random).bringAbout(disturbance, changed);
            event = done.isEmpty() ? event : done;

            Map<String, RowSet> result = trial.finish();
            sawUpserts = trial.outputs().sawUpserts();
            return result;
        }
    }

    private String advice(Disturbance disturbance) {
        String lostState = "Look for state that Flink does not save, such as a plain field.";
        return switch (disturbance) {
            case UPGRADE ->
                    "These keys are neither as the changed job gives them nor as the old one does. Look for state that was renamed, or that now means something else.";
            case EXPIRED_LEASE ->
                    lostState
                            + " A job that re-bases also skips old versions of rows, so its result must not depend on seeing each.";
            case TASK_FAILURE, SERVER_KILL ->
                    countsRepeats()
                            ? lostState
                                    + " An at-least-once sink also repeats rows in a log or aggregation table: see 'sink.delivery-guarantee'."
                            : lostState;
            case OLDER_SAVEPOINT ->
                    countsRepeats()
                            ? lostState
                                    + " An aggregation table also counts again what came after the savepoint."
                            : lostState;
            default -> lostState;
        };
    }

    private boolean countsRepeats() {
        return stage.outputs().stream()
                .map(RecordedTable::definition)
                .anyMatch(
                        table ->
                                !table.schema().hasPrimaryKey()
                                        || table.merges(MergeEngine.AGGREGATION));
    }

    private void requireSame(Map<String, RowSet> first, Map<String, RowSet> again) {
        List<String> differences = compare(List.of(first), again);
        if (!differences.isEmpty()) {
            throw setback(Verdict.NOT_DETERMINISTIC, differences, WHY_NOT_DETERMINISTIC);
        }
    }

    private static List<String> compare(
            List<Map<String, RowSet>> expected, Map<String, RowSet> actual) {
        List<String> lines = new ArrayList<>();
        actual.forEach(
                (name, rows) -> {
                    Difference difference =
                            rows.differenceFromAll(
                                    expected.stream()
                                            .map(outputs -> outputs.get(name))
                                            .filter(Objects::nonNull)
                                            .toList());
                    if (!difference.isEmpty()) {
                        lines.add(
                                "In %s, %d keys differ:"
                                        .formatted(name, difference.entries().size()));
                        difference.describe(KEYS_SHOWN).forEach(line -> lines.add("  " + line));
                    }
                });
        return lines;
    }

    private Setback setback(Verdict verdict, List<String> differences, String advice) {
        return new Setback(
                verdict,
                String.join("\n", differences) + "\n" + (sawUpserts ? UPSERTS_NEED_A_KEY : advice));
    }
}
