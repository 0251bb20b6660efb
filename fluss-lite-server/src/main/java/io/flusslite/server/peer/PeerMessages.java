package io.flusslite.server.peer;

import io.flusslite.common.protocol.DataMessages.BucketOffset;
import io.flusslite.common.table.BucketId;
import io.flusslite.server.replication.Ask;
import io.flusslite.server.replication.Leader;
import io.flusslite.server.replication.LogEnd;
import io.flusslite.server.replication.Member;
import io.flusslite.server.retention.RetentionRules;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** The messages of {@link PeerApi}. */
public final class PeerMessages {
    private PeerMessages() {}

    /**
     * Adds asks to those that stand, and waits for answers to any of them. An ask stands until it
     * is answered or replaced.
     *
     * @param number rises. A poll ends every earlier one, and one that arrives late is ignored.
     */
    public record Poll(Member follower, long number, List<BucketAsk> asks) {}

    /** {@code number} rises with each ask, and comes back with its answer. */
    public record BucketAsk(BucketId bucket, long number, Ask ask) {}

    /** The payload has each answer's bytes, end to end. */
    public record Polled(List<Answer> answers) {}

    /** The answer to one ask. */
    public record Answer(BucketId bucket, long number, News news, int bytes) {}

    /**
     * What a leader tells a follower.
     *
     * @param divergence present for DIVERGED
     */
    public record News(Kind kind, long highWatermark, Optional<LogEnd> divergence) {
        public static final News REFUSED = new News(Kind.REFUSED, 0, Optional.empty());

        /** See {@link Leader.Verdict}. */
        public enum Kind {
            /** The bytes are the batches that follow, if any. */
            CONTINUED,
            DIVERGED,
            /** The bytes are the bucket's state where the leader's local log begins. */
            RESTART,
            /** The node does not lead the bucket in that epoch, or cannot read its log. */
            REFUSED
        }
    }

    /** Asks where the logs of buckets without a leader end. */
    public record FindEnds(List<BucketId> buckets) {}

    /** Leaves out a log whose disk does not answer. */
    public record Ends(Member run, List<BucketEnd> buckets) {}

    /** Where one replica's log ends. */
    public record BucketEnd(BucketId bucket, LogEnd end) {}

    /**
     * Asks a leader about its logs.
     *
     * @param sized the buckets to tell of, with sizes; if absent, all that are not empty, without
     */
    public record Summarize(long nowMillis, long maxLogHoldMillis, Optional<List<Marks>> sized) {}

    /** The offsets at which a log's size is wanted, besides those of its age. */
    public record Marks(BucketId bucket, List<Long> offsets) {}

    /** Leaves out a log that cannot be read, which therefore loses nothing. */
    public record Summaries(List<LogSummary> logs) {}

    /**
     * What retention needs to know of a committed log.
     *
     * @param bytesBelow for each mark, about how much would go if the log began there
     */
    public record LogSummary(
            BucketId bucket,
            long endOffset,
            RetentionRules.LogAge age,
            Map<Long, Long> bytesBelow) {}

    /**
     * Asks for snapshots of buckets whose logs have reached these offsets.
     *
     * @param once whether to take one, or join the one under way, whatever offset it has. Otherwise
     *     the answer comes when each bucket has a snapshot at or past its offset.
     */
    public record MakeSnapshots(List<BucketOffset> buckets, boolean once) {}

    /** Without an id if it is certain that the snapshot was not committed. */
    public record Committed(OptionalLong snapshotId) {}
}
