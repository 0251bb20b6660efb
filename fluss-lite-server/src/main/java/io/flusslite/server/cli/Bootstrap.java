package io.flusslite.server.cli;

import io.flusslite.client.ClientOptions;
import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.protocol.Wire;
import java.time.Duration;
import java.util.Map;
import picocli.CommandLine;

/** The flag by which a command finds its server. */
final class Bootstrap {
    @CommandLine.Option(
            names = "--bootstrap",
            paramLabel = "HOST:PORT",
            description =
                    "The server, or any nodes of the cluster, with commas. Default: ${DEFAULT-VALUE}")
    private String servers = "127.0.0.1:" + Wire.DEFAULT_PORT;

    FlussLiteClient connect() {
        return FlussLiteClient.connect(servers);
    }

    /** A client that repeats a call for no longer than this. */
    FlussLiteClient connect(Duration retryTimeout) {
        String limit = retryTimeout.toMillis() + "ms";
        return FlussLiteClient.connect(
                Map.of(
                        ClientOptions.BOOTSTRAP_SERVERS.key(),
                        servers,
                        ClientOptions.REQUEST_TIMEOUT.key(),
                        limit,
                        ClientOptions.RETRY_TIMEOUT.key(),
                        limit));
    }
}
