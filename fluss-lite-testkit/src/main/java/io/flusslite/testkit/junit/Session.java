package io.flusslite.testkit.junit;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.testkit.Await;
import io.flusslite.testkit.flink.Failures;
import io.flusslite.testkit.flink.LocalFlink;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.runtime.client.JobStatusMessage;
import org.jspecify.annotations.Nullable;
import org.opentest4j.TestAbortedException;

/** What one test has borrowed, from its beginning to its end. */
final class Session {
    private final Settings settings;
    private final Pools pools;
    private final Thread thread = Thread.currentThread();
    private final Servers servers;
    private final ServerLogs logs;
    private final FlussLiteClient client;
    private @Nullable LocalFlink flink;

    /** Those of the tests that had the cluster before. */
    private Set<JobID> earlierJobs = Set.of();

    Session(Settings settings, Pools pools) {
        this.settings = settings;
        this.pools = pools;
        servers = pools.servers.take(settings.servers());
        logs = new ServerLogs(servers.deployment());
        client = servers.connect();
    }

    Thread thread() {
        return thread;
    }

    Servers servers() {
        return servers;
    }

    FlussLiteClient client() {
        return client;
    }

    synchronized LocalFlink flink() {
        LocalFlink running = flink;
        if (running == null) {
            running = pools.flinks.take(settings.flinkOptions());
            flink = running;
            earlierJobs =
                    jobs().stream().map(JobStatusMessage::getJobId).collect(Collectors.toSet());
        }
        return running;
    }

    /** Repeats a check until it passes. If it never does, a job that has failed is named too. */
    void await(Runnable check) {
        try {
            new Await(settings.patience()).untilAsserted(check::run);
        } catch (AssertionError e) {
            throw blamingFailedJob(e, jobs());
        }
    }

    /**
     * Likewise for what a job must write. It gives up once the newest job has failed and none runs.
     */
    void awaitWritten(Runnable check) {
        AtomicReference<@Nullable AssertionError> hopeless = new AtomicReference<>();
        await(
                () -> {
                    List<JobStatusMessage> before =
                            jobs(); // First, so that the check sees all that they wrote.
                    try {
                        check.run();
                    } catch (AssertionError e) {
                        if (!allEndedInFailure(before)) {
                            throw e;
                        }
                        hopeless.set(blamingFailedJob(e, before));
                    }
                });
        AssertionError failure = hopeless.get();
        if (failure != null) {
            throw failure;
        }
    }

    /** Leaves everything as new, or ends it so that no later test gets it. */
    void end(String test, Optional<Throwable> failure) {
        try {
            failure.filter(thrown -> !(thrown instanceof TestAbortedException))
                    .ifPresent(thrown -> logs.attachTo(thrown, settings.logFolder(), test));
        } finally {
            client.close();
            cleanUp();
        }
    }

    private void cleanUp() {
        boolean serversAreAsNew = false;
        try {
            try {
                servers.revive(); // First, or the jobs would wait for them as they end.
            } finally {
                returnFlink();
            }
            serversAreAsNew = servers.empty();
        } finally {
            pools.servers.release(settings.servers(), servers, serversAreAsNew);
        }
    }

    private synchronized void returnFlink() {
        LocalFlink running = flink;
        if (running == null) {
            return;
        }
        flink = null;
        boolean asNew = false;
        try {
            if (running.cluster().isRunning()) {
                running.reset();
                asNew = true;
            }
        } finally {
            pools.flinks.release(settings.flinkOptions(), running, asNew);
        }
    }

    /** This test's, oldest first. */
    private synchronized List<JobStatusMessage> jobs() {
        return flink == null
                ? List.of()
                : Await.USUAL.result("the list of jobs", flink.cluster().listJobs()).stream()
                        .filter(job -> !earlierJobs.contains(job.getJobId()))
                        .sorted(Comparator.comparingLong(JobStatusMessage::getStartTime))
                        .toList();
    }

    private static boolean allEndedInFailure(List<JobStatusMessage> jobs) {
        return !jobs.isEmpty()
                && jobs.get(jobs.size() - 1).getJobState() == JobStatus.FAILED
                && jobs.stream().allMatch(job -> job.getJobState().isGloballyTerminalState());
    }

    private AssertionError blamingFailedJob(
            AssertionError difference, List<JobStatusMessage> jobs) {
        return jobs.stream()
                .filter(job -> job.getJobState() == JobStatus.FAILED)
                .reduce((older, newer) -> newer)
                .map(job -> flink().job(job.getJobId()).awaitFailure())
                .map(
                        cause ->
                                new AssertionError(
                                        difference.getMessage()
                                                + "\nA job has failed: "
                                                + Failures.describe(cause),
                                        cause))
                .orElse(difference);
    }
}
