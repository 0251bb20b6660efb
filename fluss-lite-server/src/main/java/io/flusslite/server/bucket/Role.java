package io.flusslite.server.bucket;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.server.replication.Assignment;

/** What a node is to a bucket for one epoch. It runs on the bucket's {@link Owner}. */
sealed interface Role permits Leading, Following {
    int epoch();

    /** The assignment, which is still of this epoch, or the nodes have changed. */
    void onNews(Assignment.Stored assignment);

    /** Fails what waits. Nothing of this role touches the replica afterwards. */
    void end(FlussLiteException reason);
}
