package io.flusslite.server.peer;

import static java.util.Objects.requireNonNull;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.BucketId;
import io.flusslite.server.disk.Async;
import io.flusslite.server.peer.PeerMessages.Answer;
import io.flusslite.server.peer.PeerMessages.BucketAsk;
import io.flusslite.server.peer.PeerMessages.News;
import io.flusslite.server.peer.PeerMessages.Poll;
import io.flusslite.server.peer.PeerMessages.Polled;
import io.flusslite.server.replication.Ask;
import io.flusslite.server.replication.Member;
import io.flusslite.server.response.Response;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The asks of this node's followers to one leading run. One poll waits there for answers. New asks
 * go in a second, which ends the first. After any failure all asks are sent again, as the failed
 * poll may have carried their answers.
 */
final class Puller {
    private static final Logger LOG = LoggerFactory.getLogger(Puller.class);
    private static final int MAX_POLLS = 2;
    private static final int MAX_ASKS_FOR_POLL = 4_096;

    /** No poll is sent while more than this has arrived and is not yet on the disk. */
    private static final long MAX_HELD_BYTES = 32 << 20;

    private static final Executor AFTER_A_PAUSE =
            CompletableFuture.delayedExecutor(200, TimeUnit.MILLISECONDS, Runnable::run);

    private static final class Standing {
        private final Ask ask;
        private final Pullers.Receiver receiver;
        private long number;

        Standing(Ask ask, Pullers.Receiver receiver) {
            this.ask = ask;
            this.receiver = receiver;
        }
    }

    private final Member self;
    private final Member leader;
    private final Peers peers;
    private final LongSupplier numbers;
    private final Map<BucketId, Standing> standing = new HashMap<>();
    private final Set<BucketId> unsent = new LinkedHashSet<>();
    private final Set<BucketId> refused = new HashSet<>();
    private int polls;
    private long heldBytes;
    private boolean paused;
    private boolean failing;

    Puller(Member self, Member leader, Peers peers, LongSupplier numbers) {
        this.self = self;
        this.leader = leader;
        this.peers = peers;
        this.numbers = numbers;
    }

    synchronized void ask(BucketId bucket, Ask ask, Pullers.Receiver receiver) {
        standing.put(bucket, new Standing(ask, receiver));
        unsent.add(bucket);
        poll();
    }

    synchronized void withdraw(BucketId bucket) {
        standing.remove(bucket);
        unsent.remove(bucket);
    }

    synchronized boolean isIdle() {
        return standing.isEmpty();
    }

    private void poll() {
        if (paused
                || heldBytes > MAX_HELD_BYTES
                || standing.isEmpty()
                || polls >= (unsent.isEmpty() ? 1 : MAX_POLLS)) {
            return;
        }
        List<BucketAsk> asks = new ArrayList<>();
        for (Iterator<BucketId> next = unsent.iterator();
                next.hasNext() && asks.size() < MAX_ASKS_FOR_POLL;
                next.remove()) {
            BucketId bucket = next.next();
            Standing one = requireNonNull(standing.get(bucket));
            one.number = numbers.getAsLong();
            asks.add(new BucketAsk(bucket, one.number, one.ask));
        }
        polls++;
        Async.onDone(
                peers.exchange(
                        leader, PeerApi.REPLICATE, new Poll(self, numbers.getAsLong(), asks)),
                this::onAnswers,
                this::onFailure);
        poll();
    }

    private synchronized void onAnswers(Response<Polled> response) {
        failing = false;
        ByteBuffer payload = response.payload().get(0);
        int at = 0;
        for (Answer answer : response.message().answers()) {
            deliver(answer, payload.slice(at, answer.bytes()));
            at += answer.bytes();
        }
        polls--;
        poll();
    }

    private void deliver(Answer answer, ByteBuffer bytes) {
        Standing one = standing.get(answer.bucket());
        if (one == null || one.number != answer.number()) {
            return;
        }
        if (answer.news().kind() == News.Kind.REFUSED) {
            if (refused.isEmpty()) {
                AFTER_A_PAUSE.execute(this::askAgain);
            }
            refused.add(answer.bucket());
            return;
        }
        withdraw(answer.bucket());
        heldBytes += answer.bytes();
        Async.onDone(
                one.receiver.receive(answer.news(), bytes),
                stored -> release(answer.bytes()),
                e -> release(answer.bytes()));
    }

    private synchronized void release(int bytes) {
        heldBytes -= bytes;
        poll();
    }

    private synchronized void askAgain() {
        refused.stream().filter(standing::containsKey).forEach(unsent::add);
        refused.clear();
        poll();
    }

    private synchronized void onFailure(FlussLiteException failure) {
        polls--;
        if (!failing && !standing.isEmpty()) {
            LOG.info(
                    "Cannot copy from node {}, and will keep trying. {}",
                    leader.node(),
                    failure.getMessage());
        }
        failing = true;
        if (!paused) {
            paused = true;
            AFTER_A_PAUSE.execute(this::resume);
        }
    }

    private synchronized void resume() {
        paused = false;
        unsent.addAll(standing.keySet());
        poll();
    }
}
