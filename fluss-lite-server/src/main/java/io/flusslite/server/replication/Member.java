package io.flusslite.server.replication;

/**
 * One run of a node. Membership belongs to a run, since a node may come back with less than it had.
 *
 * @param start how often the node has started, this time included
 */
public record Member(int node, long start) {
    /** The same node as a member whose log is not to be trusted. No run has this number. */
    public Member discredited() {
        return new Member(node, 0);
    }

    @Override
    public String toString() {
        return node + "#" + start;
    }
}
