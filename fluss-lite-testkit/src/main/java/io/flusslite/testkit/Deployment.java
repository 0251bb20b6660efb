package io.flusslite.testkit;

import java.util.List;

/** One server or a cluster, in child processes of this JVM. */
public interface Deployment extends AutoCloseable {
    /** The value for {@code bootstrap.servers}. */
    String bootstrapServers();

    /** All nodes, running or not, in the order of their ids. */
    List<ServerProcess> nodes();

    @Override
    void close();
}
