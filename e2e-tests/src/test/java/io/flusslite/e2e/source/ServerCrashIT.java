package io.flusslite.e2e.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.protocol.Api;
import io.flusslite.e2e.TcpProxy;
import io.flusslite.e2e.source.Probe.Step;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** The server is killed and started again. The job goes on without a restart, and nothing leaks. */
class ServerCrashIT extends SourceFixture {
    @Test
    void betweenAnAcquireAndItsAnswer() throws IOException {
        ModelTable table = busyTable(2);
        TcpProxy proxy = proxy();
        CompletableFuture<Void> killed = killBeforeTheAnswer(proxy, Api.ACQUIRE_LEASE);

        ReadJob job = read(table).through(proxy).startHeld();
        job.awaitThat(() -> assertThat(killed).isCompleted());
        assertThat(job.probe().seen(Step.ADD_SPLITS)).isEmpty();
        bed.server().restart();

        assertThat(job.emit(10).assertSnapshotsHeld()).hasSize(2);
        assertGoesOn(job, table);
    }

    @Test
    void duringARelease() throws IOException {
        ModelTable table = busyTable(2);
        TcpProxy proxy = proxy();
        ReadJob job = read(table).through(proxy).start().assertExact();
        CompletableFuture<Void> killed = killBeforeTheAnswer(proxy, Api.RELEASE_SNAPSHOTS);

        job.checkpoint();
        job.awaitThat(() -> assertThat(killed).isCompleted());
        job.awaitThat(() -> assertThat(job.metric("failedLeaseCalls")).isPositive());
        job.checkpoint(); // It needs no server.
        int releases = proxy.requests(Api.RELEASE_SNAPSHOTS);
        bed.server().restart();

        job.awaitThat(
                () -> assertThat(proxy.requests(Api.RELEASE_SNAPSHOTS)).isGreaterThan(releases));
        long failures = assertGoesOn(job, table).metric("failedLeaseCalls");
        job.cancel();
        assertThat(job.metric("failedLeaseCalls")).isEqualTo(failures);
    }

    @Test
    void duringTheRead() {
        ModelTable table = keyedTable(1).wide().fill();
        ReadJob job = read(table).startMidSnapshot();
        Saved saved = job.checkpoint().assertMidSnapshot();
        table.churn();

        bed.server().kill();
        job.resume().checkpoint().assertMidSnapshot();
        job.hold();
        bed.server().restart();

        assertThat(job.assertSnapshotsHeld()).isEqualTo(saved.snapshots());
        assertGoesOn(job, table);
    }

    /** The proxy's own thread kills the server, before the client can try again. */
    private CompletableFuture<Void> killBeforeTheAnswer(TcpProxy proxy, Api<?, ?> call) {
        return proxy.loseNextReply(call).thenRun(bed.server()::kill);
    }

    private ReadJob assertGoesOn(ReadJob job, ModelTable table) {
        assertThat(job.assertExact().assertReleasedByACheckpoint().rebases()).isZero();
        assertThat(bed.leases()).hasSize(1);
        job.awaitThat(() -> assertThat(table.snapshots()).hasSameSizeAs(table.buckets()));
        return job;
    }
}
