package io.flusslite.server.bucket;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.SealedJson;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TableOptions;
import io.flusslite.server.disk.Disk;
import io.flusslite.server.log.BucketState;
import io.flusslite.server.log.LocalLog;
import io.flusslite.server.peer.PeerMessages.News;
import io.flusslite.server.replication.Assignment;
import io.flusslite.server.replication.Epochs;
import io.flusslite.server.replication.Follower;
import io.flusslite.server.replication.LogEnd;
import io.flusslite.server.replication.Member;
import io.flusslite.server.retention.StoredSnapshot;
import io.flusslite.server.tiering.RemoteView;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out what a {@link Follower} decides: ask, store the answer durably, ask again. It also
 * keeps a primary-key bucket's store warm.
 */
final class Following implements Role {
    private static final Logger LOG = LoggerFactory.getLogger(Following.class);
    private static final Duration RETRY = Duration.ofSeconds(1);
    private static final Duration FITNESS_RETRY = Duration.ofSeconds(10);

    private final Replica replica;
    private final Owner owner;
    private final BucketContext context;
    private final Member leader;
    private final int epoch;
    private final Follower follower;
    private final boolean isPreferred;

    /** Only the latest ask's answer counts. */
    private long asks;

    private boolean recheckIsQueued;
    private boolean storeHasFailed;
    private boolean failing;
    private boolean ended;

    /** The log must be synced. */
    Following(Replica replica, Assignment assignment, Owner owner, BucketContext context) {
        this.replica = replica;
        this.owner = owner;
        this.context = context;
        leader = assignment.leader().orElseThrow();
        epoch = assignment.epoch();
        isPreferred = assignment.replicas().get(0) == context.cluster().self().node();
        follower = new Follower(epoch, replica.committed().endOffset());
        ask();
    }

    @Override
    public int epoch() {
        return epoch;
    }

    @Override
    public void onNews(Assignment.Stored assignment) {
        // Within an epoch a follower does the same, whether it is in sync or not.
    }

    @Override
    public void end(FlussLiteException reason) {
        ended = true;
        context.cluster().withdraw(leader, replica.id());
    }

    private void ask() {
        if (ended) {
            return;
        }
        boolean fit = (!needsStore() || replica.store().isOpen()) && context.disk().hasRoom();
        long number = ++asks;
        context.cluster()
                .ask(
                        leader,
                        replica.id(),
                        follower.ask(replica.log().state().epochs(), fit),
                        (news, bytes) ->
                                owner.submit(
                                        () -> onAnswer(number, news, bytes),
                                        news.kind() == News.Kind.RESTART
                                                ? context.recoverers()
                                                : context.owners()));
        if (!fit) {
            queueRecheck();
        }
    }

    /** A quiet bucket brings no answer that would make it try again. */
    private void queueRecheck() {
        if (!recheckIsQueued) {
            recheckIsQueued = true;
            owner.startAfter(
                    FITNESS_RETRY,
                    () -> {
                        recheckIsQueued = false;
                        storeHasFailed = false;
                        goOn();
                    });
        }
    }

    private void goOn() {
        if (mayWarm() && !replica.store().isOpen()) {
            asks++;
            owner.start(
                    () -> {
                        warm();
                        ask();
                    },
                    replica.poolForStore());
        } else {
            ask(); // First, as it is the acknowledgement that the leader waits for.
            warm();
        }
    }

    private boolean onAnswer(long number, News news, ByteBuffer bytes) {
        if (ended || number != asks) {
            return false;
        }
        try {
            switch (news.kind()) {
                case CONTINUED -> append(bytes, news.highWatermark());
                case DIVERGED -> cut(news.divergence().orElseThrow());
                case RESTART -> restart(bytes);
                case REFUSED ->
                        throw new IllegalStateException(
                                "A refusal is retried before it gets here.");
            }
            failing = false;
        } catch (IOException | RuntimeException e) {
            if (!failing) {
                LOG.warn(
                        "Cannot copy {}, and will keep trying. {}",
                        replica.name(),
                        FlussLiteException.from(e).getMessage());
            }
            failing = true;
            owner.startAfter(RETRY, this::ask);
            return false;
        }
        goOn();
        return true;
    }

    private void append(ByteBuffer bytes, long leaderHighWatermark) throws IOException {
        LocalLog log = replica.log();
        if (bytes.hasRemaining()) {
            context.disk().requireRoom(bytes.remaining());
            try {
                for (Batch batch : Batch.readAll(bytes)) {
                    log.appendCopy(batch);
                }
            } finally {
                replica.sync(); // The next ask acknowledges all that the log has.
                replica.show(follower.highWatermark());
            }
        }
        follower.onContinued(log.state().endOffset(), leaderHighWatermark);
        replica.show(follower.highWatermark());
    }

    private void cut(LogEnd leaders) {
        Epochs log = replica.log().state().epochs();
        long kept = follower.onDiverged(log, leaders);
        if (kept >= replica.committed().endOffset() && kept > 0) {
            LOG.info(
                    "Cutting {} from offset {} to {}: the new leader does not have those records, which were never acknowledged.",
                    replica.name(),
                    log.endOffset(),
                    kept);
            replica.truncate(kept);
            return;
        }
        // Should every in-sync replica have lost its disk, this may be the last copy.
        Path aside = replica.restartFrom(BucketState.Saved.blank(0), "before-epoch-" + epoch);
        follower.onRestarted(0);
        LOG.warn(
                "The leader of {} has none of this node's log from offset {} on. It is copied anew, and the old one is moved to {}, which may be deleted.",
                replica.name(),
                kept,
                aside);
    }

    /** Goes on from the end of the remote log, or else from where the leader's local log begins. */
    private void restart(ByteBuffer leadersState) throws IOException {
        byte[] json = new byte[leadersState.remaining()];
        leadersState.get(json);
        BucketState.Saved state =
                SealedJson.read(
                        json,
                        BucketState.Saved.class,
                        BucketState.VERSION,
                        "The state from node " + leader.node());
        RemoteView remote = replica.remoteLog().view();
        if (remote.startOffset().isPresent() && remote.copiedEnd() >= state.endOffset()) {
            state = remote.stateAtEnd();
        }
        LOG.info(
                "This node's log of {} ends before the leader's begins. It goes on from offset {}.",
                replica.name(),
                state.endOffset());
        Path outdated = replica.restartFrom(state, "outdated");
        follower.onRestarted(state.endOffset());
        Disk.deleteTree(outdated);
    }

    /**
     * Also with standbys off, the preferred replica is handed the bucket only once it has a store.
     */
    private boolean needsStore() {
        TableInfo table = replica.table();
        return table.schema().hasPrimaryKey()
                && follower.highWatermark() > 0
                && (isPreferred || TableOptions.KV_STANDBY.get(table.definition().options()));
    }

    /** Not before the log has reached the newest snapshot, from which recovery is quickest. */
    private boolean mayWarm() {
        long snapshot = replica.history().newest().map(StoredSnapshot::logOffset).orElse(0L);
        return !ended
                && !storeHasFailed
                && needsStore()
                && (replica.store().isOpen() || replica.appended().endOffset() >= snapshot);
    }

    private void warm() {
        try {
            if (mayWarm()) {
                replica.catchUpStore();
            }
        } catch (IOException | RuntimeException e) {
            queueRecheck();
            if (BucketStore.awaitsSchema(e)) {
                return;
            }
            storeHasFailed = true;
            LOG.warn(
                    "This node has no store of {}, so it is not fit to lead it. {}",
                    replica.name(),
                    FlussLiteException.from(e).getMessage());
        }
    }
}
