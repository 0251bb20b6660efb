package io.flusslite.server.replication;

/**
 * What the cluster knows of a node.
 *
 * @param run its latest
 * @param wholeSince it still has all that it acknowledged in this run and in later ones
 * @param live whether that run has a ZooKeeper session
 * @param leaving whether that run has begun to stop
 * @param version changes whenever a run registers, so that a decision can depend on it
 */
public record NodeState(
        Member run,
        String address,
        long wholeSince,
        boolean live,
        boolean leaving,
        boolean decommissioned,
        int version) {
    public int id() {
        return run.node();
    }

    /** Whether it is up, and means to stay. */
    public boolean isSteady() {
        return live && !leaving;
    }
}
