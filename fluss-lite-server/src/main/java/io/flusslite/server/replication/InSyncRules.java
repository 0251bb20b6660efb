package io.flusslite.server.replication;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * How small the in-sync set may get, and how slow its members.
 *
 * @param configuredMinimum a majority of the replicas if absent
 */
public record InSyncRules(Optional<Integer> configuredMinimum, long maxLagMillis) {
    public int minimum(Assignment assignment) {
        int replicas = assignment.replicas().size();
        return Math.min(replicas, configuredMinimum.orElse(replicas / 2 + 1));
    }

    /**
     * Takes members out in the order given, but never below the minimum. One that stays for that
     * reason holds up every commit, and so keeps having all committed records: were it dropped, one
     * lost disk could lose them.
     */
    public List<Member> shrink(Assignment assignment, List<Member> members, List<Member> unwanted) {
        List<Member> kept = new ArrayList<>(members);
        for (Member member : unwanted) {
            if (kept.size() > minimum(assignment)) {
                kept.remove(member);
            }
        }
        return kept;
    }
}
