package io.flusslite.shell;

import io.flusslite.client.ClientOptions;
import io.flusslite.client.LoginFlags;
import io.flusslite.client.PasswordPrompt;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** The mixin with the {@link LoginFlags}. */
final class Login {
    @CommandLine.Option(
            names = "--user",
            paramLabel = "NAME",
            order = 11,
            description = LoginFlags.USER_HELP)
    @Nullable String user;

    @CommandLine.Option(
            names = "--password-file",
            paramLabel = "FILE",
            order = 12,
            description = LoginFlags.PASSWORD_FILE_HELP)
    @Nullable String passwordFile;

    @CommandLine.Option(names = "--tls", order = 13, description = LoginFlags.TLS_HELP)
    boolean tls;

    @CommandLine.Option(
            names = "--ca",
            paramLabel = "FILE",
            order = 14,
            description = LoginFlags.CA_HELP)
    @Nullable String ca;

    boolean isGiven() {
        return !flags().equals(LoginFlags.NONE);
    }

    /** A client's options for a server, in a new map. It may ask for the password. */
    Map<String, String> options(String bootstrapServers) {
        Map<String, String> options =
                new HashMap<>(flags().options(System.getenv(), PasswordPrompt::onTerminal));
        options.put(ClientOptions.BOOTSTRAP_SERVERS.key(), bootstrapServers);
        return options;
    }

    private LoginFlags flags() {
        return new LoginFlags(user, passwordFile, tls, ca);
    }
}
