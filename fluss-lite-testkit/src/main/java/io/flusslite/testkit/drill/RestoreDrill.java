package io.flusslite.testkit.drill;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.api.PublicApi;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.testkit.Await;
import io.flusslite.testkit.Deployment;
import io.flusslite.testkit.flink.Failures;
import io.flusslite.testkit.flink.LocalFlink;
import io.flusslite.testkit.flink.PlannedJob;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/**
 * Runs a job undisturbed, and then under each {@link Disturbance}, and compares the final results.
 *
 * <p>Create and fill the job's tables first. For each run the drill makes them anew with about half
 * of their changes, and feeds in the rest while it disturbs the job. At the end they have their
 * rows again, under new table ids.
 */
@PublicApi
public final class RestoreDrill {
    private final Deployment servers;
    private final LocalFlink flink;
    private final DrillJob job;
    private final Set<Disturbance> disturbances = EnumSet.allOf(Disturbance.class);
    private Optional<DrillJob> changed = Optional.empty();
    private boolean upgradeIsAskedFor;
    private long seed = 1;
    private Duration patience = Await.USUAL.limit();
    private Progress progress = new Progress() {};

    /** Hears of each disturbance, on the thread that runs the drill. */
    @PublicApi
    public interface Progress {
        /** It is the {@code number}th of {@code count}. */
        default void onBegin(Disturbance disturbance, int number, int count) {}

        default void onEnd(DrillReport.Result result) {}
    }

    private RestoreDrill(Deployment servers, LocalFlink flink, DrillJob job) {
        this.servers = servers;
        this.flink = flink;
        this.job = job;
    }

    /** The servers should retain one snapshot, or an expired lease may cost the job none. */
    public static RestoreDrill on(Deployment servers, LocalFlink flink, DrillJob job) {
        return new RestoreDrill(servers, flink, job);
    }

    /** Chooses how the input is cut, and at which rows the job is disturbed. By default 1. */
    public RestoreDrill seed(long newSeed) {
        seed = newSeed;
        return this;
    }

    /** Adds {@link Disturbance#UPGRADE}, into this job. */
    public RestoreDrill upgradeTo(DrillJob changedJob) {
        changed = Optional.of(changedJob);
        return this;
    }

    /** Leaves some out. The undisturbed runs always take place. */
    public RestoreDrill without(Disturbance... unwanted) {
        List.of(unwanted).forEach(disturbances::remove);
        disturbances.add(Disturbance.UNDISTURBED);
        return this;
    }

    /** Leaves all others out. */
    public RestoreDrill only(Disturbance... wanted) {
        disturbances.retainAll(List.of(wanted));
        upgradeIsAskedFor = disturbances.contains(Disturbance.UPGRADE);
        return without();
    }

    /** How long the job may take over one step, such as reading its input. By default 90 s. */
    public RestoreDrill patience(Duration limit) {
        patience = limit;
        return this;
    }

    public RestoreDrill onProgress(Progress listener) {
        progress = listener;
        return this;
    }

    /** Throws only if the job cannot be built or drilled at all. */
    public DrillReport run() {
        List<Disturbance> chosen = choose();
        List<PlannedJob> jobs =
                Stream.concat(Stream.of(job), changed.stream()).map(RestoreDrill::plan).toList();
        try (FlussLiteClient client = FlussLiteClient.connect(servers.clientOptions());
                Stage stage =
                        Stage.of(
                                servers,
                                client,
                                flink,
                                jobs,
                                Portions.of(new Random(new SplittableRandom(seed).nextLong())),
                                patience)) {
            Examiner examiner = new Examiner(stage, job, changed.orElse(job), seed);
            List<DrillReport.Result> results = new ArrayList<>();
            for (Disturbance disturbance : chosen) {
                progress.onBegin(disturbance, results.size() + 1, chosen.size());
                DrillReport.Result result = examiner.examine(disturbance);
                results.add(result);
                progress.onEnd(result);
            }
            return new DrillReport(seed, List.copyOf(results));
        }
    }

    private List<Disturbance> choose() {
        if (changed.isEmpty() && upgradeIsAskedFor) {
            throw FlussLiteException.invalid("An upgrade needs a changed job. Give the drill one.");
        }
        return disturbances.stream()
                .filter(disturbance -> disturbance != Disturbance.UPGRADE || changed.isPresent())
                .toList();
    }

    private static PlannedJob plan(DrillJob definition) {
        try {
            return definition.plan(Scripts.PARALLELISM);
        } catch (Exception e) {
            throw new FlussLiteException(
                    ErrorCode.INVALID_ARGUMENT,
                    "The job cannot be built: " + Failures.describe(e),
                    e);
        }
    }
}
