package io.flusslite.server.tablet;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.Empty;
import io.flusslite.common.protocol.MaintenanceMessages;
import io.flusslite.server.bucket.BucketContext;
import io.flusslite.server.disk.Blocking;
import io.flusslite.server.metastore.MetadataCopy;
import io.flusslite.server.metastore.Mirror;
import io.flusslite.server.response.Response;
import io.flusslite.server.tiering.Janitor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Serves one backup at a time of a server that is alone. While it is open the janitor holds every
 * deletion; if its reader goes silent, the hold ends by itself.
 */
public final class BackupDesk {
    private static final Duration MAX_SILENCE = Duration.ofMinutes(2);
    private static final int PART_BYTES = 4 << 20;

    private record Open(UUID id, long takenAtMillis, CompletableFuture<BackupPlan> plan) {}

    private final Tablet tablet;
    private final Mirror mirror;
    private final Supplier<MetadataCopy> metadata;
    private final BucketContext context;
    private final Janitor janitor;
    private final Executor pool;
    private @Nullable Open open;

    /** {@code metadata} blocks, and reads it while the coordinator changes nothing. */
    public BackupDesk(
            Tablet tablet,
            Mirror mirror,
            Supplier<MetadataCopy> metadata,
            BucketContext context,
            Executor pool) {
        this.tablet = tablet;
        this.mirror = mirror;
        this.metadata = metadata;
        this.context = context;
        this.pool = pool;
        janitor = context.remote().janitor();
    }

    public synchronized CompletableFuture<MaintenanceMessages.BackupContents> begin(
            MaintenanceMessages.BackupId call) {
        int nodes = mirror.state().nodes().all().size();
        if (nodes > 1) {
            throw FlussLiteException.of(
                    ErrorCode.UNSUPPORTED,
                    "This is a cluster of %d nodes, and a backup is of a single server. Use `fluss-lite export`, or back up ZooKeeper and the remote store.",
                    nodes);
        }
        if (open == null || !janitor.isHeld()) {
            CompletableFuture<BackupPlan> plan =
                    janitor.hold(MAX_SILENCE)
                            .thenCompose(idle -> Blocking.supply(this::plan, pool));
            open = new Open(call.id(), context.clock().millis(), plan);
        } else if (!open.id().equals(call.id())) {
            throw FlussLiteException.invalid(
                    "Another backup is under way. If it was killed, try again in %d minutes.",
                    MAX_SILENCE.toMinutes());
        }
        Open backup = renew(call.id());
        return backup.plan()
                .whenComplete(
                        (plan, e) -> {
                            if (e != null) { // Its caller has nothing to end, and the next must
                                // not wait.
                                end(backup);
                            }
                        })
                .thenApply(
                        plan ->
                                new MaintenanceMessages.BackupContents(
                                        context.cluster().self().node(),
                                        backup.takenAtMillis(),
                                        plan.parts().stream().map(BackupPlan.Part::file).toList()));
    }

    public CompletableFuture<Response<Empty>> read(MaintenanceMessages.ReadBackup call) {
        return renew(call.id())
                .plan()
                .thenCompose(plan -> Blocking.supply(() -> read(plan, call), pool));
    }

    public synchronized CompletableFuture<Empty> end(MaintenanceMessages.BackupId call) {
        if (open != null && open.id().equals(call.id())) {
            end(open);
        }
        return CompletableFuture.completedFuture(new Empty());
    }

    private synchronized void end(Open backup) {
        if (backup.equals(open)) {
            open = null;
            janitor.release();
        }
    }

    private BackupPlan plan() throws IOException {
        return BackupPlan.take(
                () -> {
                    MetadataCopy copy = metadata.get();
                    mirror.catchUp().join(); // So that the tablet has every bucket of the copy.
                    return copy;
                },
                tablet,
                context.remote());
    }

    private synchronized Open renew(UUID id) {
        if (open == null || !open.id().equals(id) || !janitor.isHeld()) {
            throw FlussLiteException.invalid(
                    "The backup has ended: the server was restarted, or heard nothing of it for %d minutes. Run it again.",
                    MAX_SILENCE.toMinutes());
        }
        janitor.extendHold(MAX_SILENCE);
        return open;
    }

    private static Response<Empty> read(BackupPlan plan, MaintenanceMessages.ReadBackup call)
            throws IOException {
        if (call.file() < 0 || call.file() >= plan.parts().size()) {
            throw FlussLiteException.invalid("The backup has no file %d.", call.file());
        }
        BackupPlan.Part part = plan.parts().get(call.file());
        long left = part.file().bytes() - call.position();
        if (call.position() < 0 || left <= 0) {
            throw FlussLiteException.invalid(
                    "%s has no byte %d.", part.file().name(), call.position());
        }
        try {
            byte[] bytes = part.source().read(call.position(), (int) Math.min(left, PART_BYTES));
            return new Response<>(new Empty(), List.of(ByteBuffer.wrap(bytes)));
        } catch (NoSuchFileException e) {
            throw FlussLiteException.of(
                    ErrorCode.STORAGE,
                    "%s has gone. If its table was dropped meanwhile, run the backup again. Otherwise run `fluss-lite verify`.",
                    part.file().name());
        }
    }
}
