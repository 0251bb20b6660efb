package io.flusslite.testkit.drill;

import static java.util.Objects.requireNonNull;

import io.flusslite.testkit.ServerProcess;
import io.flusslite.testkit.flink.Failures;
import io.flusslite.testkit.flink.PlannedJob;
import io.flusslite.testkit.rows.RowSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.StateMigrationException;
import org.jspecify.annotations.Nullable;

/** One run of a job from fresh tables to its final result, over all its stops and restores. */
final class Trial implements AutoCloseable {
    /** Checkpoints are on, as some sinks require, but the scripts say when each is taken. */
    static final String CHECKPOINT_INTERVAL = "365d";

    private static final Pattern UNMAPPED =
            Pattern.compile("Cannot map checkpoint/savepoint state for operator (\\p{XDigit}+)");

    private static final String HOW_TO_MAP =
            """
            In DataStream, give each stateful operator a uid, and keep it and the types of its state.
            In SQL, changed SQL cannot map its state if the plan's shape, keys or aggregates change: \
            keep those, or start without the state. 'scan.uid' and 'sink.uid' fix the ids of a source and a sink.\
            """;

    /** Each region of a job that fails takes one. */
    private static final int RESTARTS = 30;

    private final Stage stage;
    private final Feed feed;
    private final Outputs outputs;
    private final Map<String, String> operatorNames = new HashMap<>();
    private List<Integer> parallelisms = List.of();
    private boolean restarts;
    private @Nullable HeldJob job;

    Trial(Stage stage) {
        this.stage = stage;
        feed = new Feed(stage);
        outputs = new Outputs(stage);
    }

    Stage stage() {
        return stage;
    }

    Feed feed() {
        return feed;
    }

    Outputs outputs() {
        return outputs;
    }

    /** The job that was started last. */
    HeldJob job() {
        return requireNonNull(job);
    }

    /** Of each of that job's operators. */
    List<Integer> parallelisms() {
        return parallelisms;
    }

    /** By default a failure ends the trial, as a restart would hide it. */
    void allowRestarts() {
        restarts = true;
    }

    void start(DrillJob definition, int parallelism) throws Exception {
        launch(definition, parallelism, new Configuration());
    }

    void restore(DrillJob definition, int parallelism, String savepoint) throws Exception {
        try {
            launch(
                    definition,
                    parallelism,
                    new Configuration().set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint));
        } catch (RuntimeException e) {
            throw explain(e);
        }
    }

    /** Feeds the rest while the job runs, and waits until it has read all. */
    void runToEnd() {
        job().resume();
        while (feed.hasMore()) {
            feed.next();
        }
        job().catchUp();
    }

    /** The final result of each output, by its name. */
    Map<String, RowSet> finish() {
        runToEnd();
        job().flink().drain();
        return outputs.read();
    }

    @Override
    public void close() {
        try (outputs) {
            stage.servers().nodes().stream()
                    .filter(node -> !node.handle().isAlive())
                    .forEach(ServerProcess::restart);
            endJob();
        }
    }

    private void launch(DrillJob definition, int parallelism, Configuration options)
            throws Exception {
        endJob();
        PlannedJob planned = definition.plan(parallelism);
        options.setString("execution.checkpointing.interval", CHECKPOINT_INTERVAL);
        options.setString(
                "execution.checkpointing.dir",
                stage.flink().jobOptions().get("execution.checkpointing.dir"));
        options.setString("restart-strategy.type", restarts ? "fixed-delay" : "none");
        options.setString("restart-strategy.fixed-delay.attempts", Integer.toString(RESTARTS));
        options.setString("restart-strategy.fixed-delay.delay", "50ms");
        planned.override(options);
        outputs.attach(definition, planned);
        parallelisms = planned.parallelisms();
        job = new HeldJob(stage, planned);
        operatorNames.putAll(planned.operatorNames());
        job.awaitReady();
    }

    /** Flink refuses state that has no operator, and state that its operator cannot read. */
    private RuntimeException explain(RuntimeException failure) {
        String reason = Failures.describe(failure);
        Matcher unmapped = UNMAPPED.matcher(reason);
        if (unmapped.find()) {
            reason =
                    "The savepoint has state of '%s', and the restored job has no operator with its id."
                            .formatted(
                                    operatorNames.getOrDefault(
                                            unmapped.group(1), unmapped.group(1)));
        } else if (ExceptionUtils.findThrowable(failure, StateMigrationException.class)
                .isPresent()) {
            reason = "An operator is given state of other types than it now keeps. " + reason;
        } else {
            return failure;
        }
        return new Setback(DrillReport.Verdict.STATE_NOT_MAPPED, reason + "\n" + HOW_TO_MAP);
    }

    private void endJob() {
        if (job != null) {
            job.close();
            job = null;
        }
    }
}
