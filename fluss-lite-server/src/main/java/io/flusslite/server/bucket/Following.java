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
    private static final Duration STANDBY_RETRY = Duration.ofSeconds(30);

    private final Replica replica;
    private final Owner owner;
    private final BucketContext context;
    private final Member leader;
    private final int epoch;
    private final Follower follower;
    private long standbyFromMillis = Owner.nowMillis();
    private boolean failing;
    private boolean ended;

    /** The log must be synced. */
    Following(Replica replica, Assignment assignment, Owner owner, BucketContext context) {
        this.replica = replica;
        this.owner = owner;
        this.context = context;
        leader = assignment.leader().orElseThrow();
        epoch = assignment.epoch();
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
        if (!ended) {
            context.cluster()
                    .ask(
                            leader,
                            replica.id(),
                            follower.ask(replica.log().state().epochs()),
                            (news, bytes) ->
                                    owner.submit(
                                            () -> onAnswer(news, bytes),
                                            news.kind() == News.Kind.RESTART
                                                    ? context.recoverers()
                                                    : context.owners()));
        }
    }

    private boolean onAnswer(News news, ByteBuffer bytes) {
        if (ended) {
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
        if (wantsStandby() && !replica.store().isOpen()) {
            // Before the ask that lets it join the in-sync set, whose members must be fit to lead.
            owner.start(
                    () -> {
                        warm();
                        ask();
                    },
                    context.recoverers());
        } else {
            ask();
            warm();
        }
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

    /** Not before the log has reached the newest snapshot, from which recovery is quickest. */
    private boolean wantsStandby() {
        TableInfo table = replica.table();
        long from =
                replica.store().isOpen()
                        ? 0
                        : replica.history().newest().map(StoredSnapshot::logOffset).orElse(0L);
        return table.schema().hasPrimaryKey()
                && TableOptions.KV_STANDBY.get(table.definition().options())
                && follower.highWatermark() >= Math.max(1, from)
                && Owner.nowMillis() >= standbyFromMillis;
    }

    private void warm() {
        try {
            if (!ended && wantsStandby()) {
                replica.catchUpStore();
            }
        } catch (IOException | FlussLiteException e) {
            standbyFromMillis = Owner.nowMillis() + STANDBY_RETRY.toMillis();
            LOG.warn(
                    "The standby store of {} is behind, so that taking over would be slow. {}",
                    replica.name(),
                    FlussLiteException.from(e).getMessage());
        }
    }
}
