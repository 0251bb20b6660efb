package io.flusslite.testkit.drill;

import io.flusslite.client.Admin;
import io.flusslite.common.admin.LeaseInfo;
import io.flusslite.common.admin.Snapshot;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TableInfo;
import io.flusslite.flink.source.state.Split;
import io.flusslite.testkit.Await;
import io.flusslite.testkit.ServerProcess;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;

/**
 * Brings about each disturbance in a trial, and makes sure that it has. Each script leaves a job
 * running, and returns what it has done.
 */
final class Scripts {
    /**
     * Above 2, so that scaling down does not reach 1, where chains and generated ids may change.
     */
    static final int PARALLELISM = 3;

    private static final String NO_SNAPSHOT =
            "No source reads a snapshot. That takes a primary-key table with rows, in the startup mode 'full'. If the job has none, leave this disturbance out.";

    private final Trial trial;
    private final Feed feed;
    private final DrillJob job;
    private final Random random;

    Scripts(Trial trial, DrillJob job, Random random) {
        this.trial = trial;
        this.feed = trial.feed();
        this.job = job;
        this.random = random;
    }

    /** {@code changed} is the job that an upgrade restores into. */
    String bringAbout(Disturbance disturbance, DrillJob changed) throws Exception {
        if (disturbance == Disturbance.TASK_FAILURE || disturbance == Disturbance.SERVER_KILL) {
            trial.allowRestarts();
        }
        trial.start(job, PARALLELISM);
        return switch (disturbance) {
            case UNDISTURBED -> "";
            case MID_SNAPSHOT -> midSnapshot();
            case AT_SWITCH -> atSwitch();
            case IN_CHANGELOG -> {
                enterChangelog();
                yield stopAndRestore(job, PARALLELISM);
            }
            case OLDER_SAVEPOINT -> olderSavepoint();
            case SCALE_UP -> rescale(PARALLELISM + 1 + random.nextInt(2));
            case SCALE_DOWN -> rescale(PARALLELISM - 1);
            case TASK_FAILURE -> taskFailure();
            case SERVER_KILL -> serverKill();
            case EXPIRED_LEASE -> expiredLease();
            case UPGRADE -> {
                enterChangelog();
                yield stopAndRestore(changed, PARALLELISM);
            }
        };
    }

    private String midSnapshot() throws Exception {
        Setback.require(readsSnapshot(), NO_SNAPSHOT);
        enterSnapshots();
        Setback.require(
                isMidSnapshot(),
                "No bucket's snapshot has a middle. Give the tables more rows, or fewer buckets.");
        return stopAndRestore(job, PARALLELISM);
    }

    private String atSwitch() throws Exception {
        Setback.require(readsSnapshot(), NO_SNAPSHOT);
        trial.job().catchUp();
        return stopAndRestore(job, PARALLELISM);
    }

    private String olderSavepoint() throws Exception {
        enterChangelog();
        long saved = trial.job().emitted();
        // By the second checkpoint, an exactly-once sink has committed all that came before the
        // first.
        trial.job().flink().checkpoint();
        trial.job().flink().checkpoint();
        String older = trial.job().flink().savepoint();
        Map<BucketId, Long> logEnds = trial.outputs().logEnds();
        trial.runToEnd();
        long later = trial.job().emitted();
        Setback.require(
                later > saved, "No change came after the savepoint. Give the tables more changes.");
        trial.job().flink().checkpoint();
        trial.job().flink().stopWithSavepoint();
        trial.outputs().abandonSince(logEnds);
        trial.restore(job, PARALLELISM, older);
        return "went back from row %d to row %d".formatted(later, saved);
    }

    private String rescale(int parallelism) throws Exception {
        goHalfway();
        List<Integer> before = trial.parallelisms();
        String event = stopAndRestore(job, parallelism);
        Setback.require(
                !trial.parallelisms().equals(before),
                "The job sets its own parallelism, so it cannot be rescaled. Leave that to the environment.");
        return "%s, from %d to %d".formatted(event, PARALLELISM, parallelism);
    }

    private String taskFailure() {
        goHalfway();
        long saved = trial.job().emitted();
        trial.job().flink().checkpoint();
        feed.next();
        advanceByAPartOfThePortion();
        long failed = trial.job().emitted();
        Setback.require(
                failed > saved,
                "No row came between the checkpoint and the failure. Give the tables more changes.");
        trial.job().failReaders();
        return "failed at row %d, checkpoint at row %d".formatted(failed, saved);
    }

    private String serverKill() {
        goHalfway();
        trial.job().flink().checkpoint();
        feed.next();
        Stage stage = trial.stage();
        TableInfo input = stage.client().admin().table(stage.inputs().get(0).path());
        List<ServerProcess> nodes = stage.servers().nodes();
        int leader =
                nodes.size() == 1 ? 0 : stage.client().cluster().buckets(input).get(0).leader();
        long rows = trial.job().emitted();
        trial.job().resume();
        nodes.get(leader).kill();
        nodes.get(leader).restart();
        return "kill -9 after row " + rows;
    }

    private String expiredLease() throws Exception {
        boolean readSnapshot = readsSnapshot();
        if (readSnapshot) {
            enterSnapshots();
        } else {
            enterChangelog();
        }
        List<Split> inSnapshots =
                trial.job().positions().stream()
                        .filter(split -> split.snapshot().isPresent())
                        .toList();
        long rows = trial.job().emitted();
        String savepoint = trial.job().flink().stopWithSavepoint();
        dropLeases();
        do {
            feed.next();
            feed.snapshot();
        } while (retired(inSnapshots) < inSnapshots.size() && feed.hasMore());
        long retired = retired(inSnapshots);
        List<Split> begun =
                inSnapshots.stream().filter(split -> split.lastKey().isPresent()).toList();
        Setback.require(
                retired(begun) > 0 || !readSnapshot,
                "No snapshot that the job had begun was retired. Give the tables more changes, and the server 'kv.snapshot.num-retained' = 1.");
        trial.restore(job, PARALLELISM, savepoint);
        return "stopped at row %d, %d snapshots retired".formatted(rows, retired);
    }

    /** Changes come both while the job is held and while it is stopped, and snapshots move on. */
    private String stopAndRestore(DrillJob next, int parallelism) throws Exception {
        feed.next();
        long rows = trial.job().emitted();
        String savepoint = trial.job().flink().stopWithSavepoint();
        feed.next();
        feed.snapshot();
        trial.restore(next, parallelism, savepoint);
        return "stopped at row " + rows;
    }

    private void goHalfway() {
        if (random.nextBoolean() && readsSnapshot()) {
            enterSnapshots();
        } else {
            enterChangelog();
        }
    }

    /** Deletes and updates leave a snapshot with fewer rows than its log has, so it is asked. */
    private void enterSnapshots() {
        Admin admin = trial.stage().client().admin();
        trial.job()
                .advance(
                        path -> {
                            TableInfo table = admin.table(path);
                            if (!table.schema().hasPrimaryKey()) {
                                return upToHalfOf(feed.lastPortionSize(path));
                            }
                            return upToHalfOf(
                                    trial.job().positions().stream()
                                            .filter(split -> split.bucket().tableId() == table.id())
                                            .map(Split::bucket)
                                            .distinct()
                                            .flatMap(bucket -> admin.snapshots(bucket).stream())
                                            .mapToLong(Snapshot::rowCount)
                                            .sum());
                        });
        trial.job().advanceIntoSnapshots();
    }

    private void enterChangelog() {
        trial.job().catchUp();
        trial.job().flink().checkpoint();
        long before = trial.job().emitted();
        feed.next();
        advanceByAPartOfThePortion();
        Setback.require(
                trial.job().emitted() > before,
                "No change reached the job after its first rows. Give the tables more changes.");
    }

    private void advanceByAPartOfThePortion() {
        trial.job().advance(table -> 1 + random.nextInt(Math.max(1, feed.lastPortionSize(table))));
    }

    private int upToHalfOf(long rows) {
        return 1 + random.nextInt((int) Math.max(1, rows / 2));
    }

    /**
     * To the server that is an expiry. Flink closes enumerators, and so leases, after a job's end.
     */
    private void dropLeases() {
        Admin admin = trial.stage().client().admin();
        String jobId = trial.job().flink().id().toString();
        Supplier<List<LeaseInfo>> ofTheJob =
                () ->
                        admin.leases().stream()
                                .filter(lease -> lease.owner().contains(jobId))
                                .toList();
        new Await(trial.stage().patience())
                .until(
                        "the job to close its leases",
                        () -> ofTheJob.get().stream().allMatch(LeaseInfo::closed));
        List<LeaseInfo> closed = ofTheJob.get();
        Setback.require(
                !closed.isEmpty(),
                "The stopped job had no lease left. Give its sources a longer lease duration.");
        closed.forEach(lease -> admin.dropLease(lease.id()));
    }

    private long retired(List<Split> inSnapshots) {
        Admin admin = trial.stage().client().admin();
        return inSnapshots.stream()
                .filter(
                        split ->
                                admin.snapshots(split.bucket()).stream()
                                        .noneMatch(
                                                kept ->
                                                        kept.id()
                                                                == split.snapshot()
                                                                        .orElseThrow()
                                                                        .snapshotId()))
                .count();
    }

    private boolean readsSnapshot() {
        return trial.job().positions().stream().anyMatch(split -> split.snapshot().isPresent());
    }

    private boolean isMidSnapshot() {
        return trial.job().positions().stream().anyMatch(split -> split.lastKey().isPresent());
    }
}
