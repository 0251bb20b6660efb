package io.flusslite.server.cli;

import static java.util.Objects.requireNonNull;

import io.flusslite.client.ClientOptions;
import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.LoginFlags;
import io.flusslite.common.protocol.Wire;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** The mixin by which a command finds its server and logs in. Every connection is made here. */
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

    @CommandLine.Option(names = "--user", paramLabel = "NAME", description = LoginFlags.USER_HELP)
    private @Nullable String user;

    @CommandLine.Option(
            names = "--password-file",
            paramLabel = "FILE",
            description = LoginFlags.PASSWORD_FILE_HELP)
    private @Nullable String passwordFile;

    @CommandLine.Option(names = "--tls", description = LoginFlags.TLS_HELP)
    private boolean tls;

    @CommandLine.Option(names = "--ca", paramLabel = "FILE", description = LoginFlags.CA_HELP)
    private @Nullable String ca;

    @CommandLine.Spec(CommandLine.Spec.Target.MIXEE)
    private CommandLine.Model.@Nullable CommandSpec spec;

    /** Kept, so that a command which connects twice asks for the password once. */
    private @Nullable Map<String, String> security;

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
        if (security == null) {
            Streams streams = Main.streams(requireNonNull(spec));
            security =
                    new LoginFlags(user, passwordFile, tls, ca)
                            .options(streams.environment(), streams.prompt());
        }
        Map<String, String> options = new HashMap<>(tuning);
        options.putAll(security);
        options.put(ClientOptions.BOOTSTRAP_SERVERS.key(), servers);
        return FlussLiteClient.connect(options);
    }
}
