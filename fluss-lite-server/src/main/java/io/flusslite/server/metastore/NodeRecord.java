package io.flusslite.server.metastore;

import io.flusslite.server.replication.Member;
import io.flusslite.server.replication.NodeState;

/**
 * A node as it is stored. See {@link NodeState}.
 *
 * @param place its data folder, and where that lies
 */
record NodeRecord(
        String address,
        String place,
        long start,
        long wholeSince,
        boolean leaving,
        boolean decommissioned) {
    /**
     * The node's only child is ephemeral, so one read tells both its version and whether it is up.
     */
    static NodeState state(Znode znode) {
        NodeRecord node = znode.as(NodeRecord.class);
        return new NodeState(
                new Member(Integer.parseInt(znode.name()), node.start),
                node.address,
                node.wholeSince,
                znode.stat().getNumChildren() > 0,
                node.leaving,
                node.decommissioned,
                znode.version());
    }

    NodeRecord asLeaving() {
        return new NodeRecord(address, place, start, wholeSince, true, decommissioned);
    }

    NodeRecord asDecommissioned() {
        return new NodeRecord(address, place, start, wholeSince, leaving, true);
    }
}
