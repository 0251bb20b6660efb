package io.flusslite.testkit;

import io.flusslite.common.api.PublicApi;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** One server or a cluster, in child processes of this JVM. */
@PublicApi
public interface Deployment extends AutoCloseable {
    /** The value for {@code bootstrap.servers}. */
    String bootstrapServers();

    /**
     * What a client needs to connect with every right: the address, and TLS and the admin's login
     * if the server has them.
     */
    default Map<String, String> clientOptions() {
        Map<String, String> options = new TreeMap<>();
        nodes().stream().findFirst().ifPresent(node -> options.putAll(node.clientSecurity()));
        options.put("bootstrap.servers", bootstrapServers());
        return options;
    }

    /** All nodes, running or not, in the order of their ids. */
    List<ServerProcess> nodes();

    @Override
    void close();
}
