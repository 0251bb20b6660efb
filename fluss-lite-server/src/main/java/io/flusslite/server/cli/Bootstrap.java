package io.flusslite.server.cli;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.protocol.Wire;
import picocli.CommandLine;

/** The flag by which a command finds its server. */
final class Bootstrap {
    @CommandLine.Option(
            names = "--bootstrap",
            paramLabel = "HOST:PORT",
            description = "The server. Default: ${DEFAULT-VALUE}")
    private String servers = "127.0.0.1:" + Wire.DEFAULT_PORT;

    FlussLiteClient connect() {
        return FlussLiteClient.connect(servers);
    }
}
