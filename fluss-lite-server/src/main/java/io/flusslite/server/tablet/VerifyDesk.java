package io.flusslite.server.tablet;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.MaintenanceMessages;
import io.flusslite.common.table.BucketId;
import io.flusslite.server.bucket.BucketContext;
import io.flusslite.server.bucket.CopyCheck;
import io.flusslite.server.disk.Async;
import io.flusslite.server.disk.Findings;
import io.flusslite.server.metastore.ClusterState;
import io.flusslite.server.metastore.Mirror;
import io.flusslite.server.peer.PeerApi;
import io.flusslite.server.peer.Peers;
import io.flusslite.server.replication.Member;
import io.flusslite.server.tiering.RemoteCheck;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/**
 * Runs verifications beside the node's other work. One may take hours, so a call waits only a
 * little, and the caller asks again.
 */
public final class VerifyDesk {
    private static final Duration WAIT = Duration.ofSeconds(5);
    private static final Duration ABANDONED_AFTER = Duration.ofMinutes(1);
    private static final int MAX_RUNNING = 64;
    private static final MaintenanceMessages.Verified NOT_YET =
            new MaintenanceMessages.Verified(false, 0, 0, List.of());

    private final Tablet tablet;
    private final Mirror mirror;
    private final Peers peers;
    private final BucketContext context;
    private final Executor pool;
    private final Map<MaintenanceMessages.Verify, CompletableFuture<MaintenanceMessages.Verified>>
            running = new ConcurrentHashMap<>();

    public VerifyDesk(
            Tablet tablet, Mirror mirror, Peers peers, BucketContext context, Executor pool) {
        this.tablet = tablet;
        this.mirror = mirror;
        this.peers = peers;
        this.context = context;
        this.pool = pool;
    }

    /** Passes a client's call on to the node that it names. */
    public CompletableFuture<MaintenanceMessages.Verified> forward(
            MaintenanceMessages.Verify call) {
        Member node =
                mirror.state()
                        .nodes()
                        .running(call.node())
                        .orElseThrow(
                                () -> FlussLiteException.invalid("Node %d is down.", call.node()));
        return peers.call(node, PeerApi.VERIFY_HERE, call);
    }

    public CompletableFuture<MaintenanceMessages.Verified> verify(MaintenanceMessages.Verify call) {
        if (!running.containsKey(call)
                && running.values().stream().filter(run -> !run.isDone()).count() >= MAX_RUNNING) {
            throw FlussLiteException.of(
                    ErrorCode.BUSY, "%d verifications are waiting already.", MAX_RUNNING);
        }
        return running.computeIfAbsent(call, this::start)
                .copy()
                .completeOnTimeout(NOT_YET, WAIT.toSeconds(), TimeUnit.SECONDS)
                .whenComplete(
                        (answer, e) -> {
                            if (e != null || answer.done()) {
                                running.remove(call);
                            }
                        });
    }

    private CompletableFuture<MaintenanceMessages.Verified> start(MaintenanceMessages.Verify call) {
        CompletableFuture<MaintenanceMessages.Verified> run =
                CompletableFuture.supplyAsync(() -> confirmed(call), pool);
        Executor later =
                CompletableFuture.delayedExecutor(
                        ABANDONED_AFTER.toSeconds(), TimeUnit.SECONDS, Runnable::run);
        Runnable forget = () -> later.execute(() -> running.remove(call));
        Async.onDone(run, done -> forget.run(), failed -> forget.run());
        return run;
    }

    private MaintenanceMessages.Verified confirmed(MaintenanceMessages.Verify call) {
        MaintenanceMessages.Verified first = check(call);
        if (first.problems().isEmpty()) {
            return first;
        }
        // A file that retention took meanwhile looks lost, but is no part of a second look.
        MaintenanceMessages.Verified second = check(call);
        List<String> lasting =
                second.problems().stream().filter(first.problems()::contains).toList();
        return new MaintenanceMessages.Verified(true, second.files(), second.bytes(), lasting);
    }

    private MaintenanceMessages.Verified check(MaintenanceMessages.Verify call) {
        mirror.catchUp().join();
        BucketId id = call.bucket();
        tablet.table(id);
        Findings findings = new Findings();
        if (call.tier() == MaintenanceMessages.Tier.LOCAL) {
            tablet.find(id).ifPresent(bucket -> CopyCheck.run(bucket, context, findings));
        } else {
            ClusterState state = mirror.state();
            new RemoteCheck(context.remote(), id, findings, context.snapshots()::noteDamaged)
                    .run(state.pointer(id), state.history(id));
        }
        return findings.result();
    }
}
