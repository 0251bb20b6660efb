package io.flusslite.server.replication;

/**
 * A follower's request for what follows its log. It is also its acknowledgement of that log.
 *
 * @param epoch of the leader that is asked
 * @param end everything below it is durable
 * @param highWatermark as far as the follower knows
 * @param reconciled false until the leader has confirmed in this epoch that the logs agree. Such an
 *     ask is answered at once and counts for nothing.
 * @param fitToLead false while it lacks a store that it should have, or room on its disk
 */
public record Ask(
        int epoch, LogEnd end, long highWatermark, boolean reconciled, boolean fitToLead) {}
