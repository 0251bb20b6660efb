package io.flusslite.server.cli;

import io.flusslite.client.ClientOptions;
import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.protocol.Wire;
import java.util.HashMap;
import java.util.Map;
import picocli.CommandLine;

/** The mixin by which a command finds its server. Every connection is made here. */
final class Bootstrap {
    /** Outlasts a takeover at the default session timeout, and no operator's patience. */
    private static final String BRIEF = "20s";

    @CommandLine.Option(
            names = "--bootstrap",
            paramLabel = "HOST:PORT",
            defaultValue = "${env:FLUSS_LITE_BOOTSTRAP:-127.0.0.1:" + Wire.DEFAULT_PORT + "}",
            description =
                    "The server, or any nodes of the cluster, with commas. Default: $FLUSS_LITE_BOOTSTRAP, or else 127.0.0.1:"
                            + Wire.DEFAULT_PORT)
    private String servers = "";

    /** For long work, which should outlast a restart of the server. */
    FlussLiteClient connect() {
        return connect(Map.of());
    }

    /** For a question whose answer someone waits for. */
    FlussLiteClient connectBriefly() {
        return connect(
                Map.of(
                        ClientOptions.REQUEST_TIMEOUT.key(),
                        BRIEF,
                        ClientOptions.RETRY_TIMEOUT.key(),
                        BRIEF));
    }

    /** With some {@link ClientOptions} of the command's own. */
    FlussLiteClient connect(Map<String, String> tuning) {
        Map<String, String> options = new HashMap<>(tuning);
        options.put(ClientOptions.BOOTSTRAP_SERVERS.key(), servers);
        return FlussLiteClient.connect(options);
    }
}
