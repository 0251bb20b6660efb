package io.flusslite.client;

import static java.util.Objects.requireNonNull;

import io.flusslite.client.transport.Security;
import io.flusslite.client.transport.Tls;
import io.flusslite.common.config.Option;
import io.flusslite.common.config.Parsers;
import io.flusslite.common.config.Secrets;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.UserMessages;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The {@code client.security.*} options. Files are read where a client is made, not where it is
 * planned.
 */
public final class SecurityOptions {
    /** SASL is Apache Fluss's name for SASL_PLAINTEXT. */
    public enum Protocol {
        PLAINTEXT,
        SASL,
        SASL_PLAINTEXT,
        SSL,
        SASL_SSL
    }

    public static final String PREFIX = "client.security.";

    private enum Mechanism {
        PLAIN
    }

    public static final Option<Protocol> PROTOCOL =
            Option.of(
                    "client.security.protocol",
                    Parsers.oneOf(Protocol.class),
                    "PLAINTEXT",
                    "SASL_SSL for TLS with a user, SSL for TLS alone, SASL or SASL_PLAINTEXT for a user without TLS.");
    public static final Option<String> USERNAME =
            Option.withoutDefault(
                    "client.security.sasl.username",
                    Parsers::text,
                    "The user, with SASL or SASL_SSL.");
    public static final Option<String> PASSWORD =
            Option.withoutDefault(
                    "client.security.sasl.password",
                    text -> text,
                    "The user's password. SQL does not take it, since Flink would print it.");
    public static final Option<String> PASSWORD_FILE =
            Option.withoutDefault(
                    "client.security.sasl.password-file",
                    Parsers::text,
                    "In its place, a file that holds it, on every machine that connects. It is read when a client is made.");
    public static final Option<String> CA =
            Option.withoutDefault(
                    "client.security.tls.ca",
                    Parsers::text,
                    "The certificates to trust, as a PEM file's path or as PEM text. By default the JVM's.");
    private static final Option<Mechanism> MECHANISM =
            Option.of(
                    "client.security.sasl.mechanism",
                    Parsers.oneOf(Mechanism.class),
                    "PLAIN",
                    "Only PLAIN.");

    static final List<Option<?>> ALL =
            List.of(PROTOCOL, MECHANISM, USERNAME, PASSWORD, PASSWORD_FILE, CA);

    private SecurityOptions() {}

    /**
     * An option that the protocol would leave unused is refused, so that nobody feels safe in
     * error.
     */
    static Security read(Map<String, String> options) {
        Protocol protocol = PROTOCOL.get(options);
        boolean tls = protocol.name().endsWith("SSL");
        boolean login = protocol.name().startsWith("SASL");
        for (Option<String> option : List.of(USERNAME, PASSWORD, PASSWORD_FILE, CA)) {
            if (option.find(options).isPresent() && !(option.equals(CA) ? tls : login)) {
                throw FlussLiteException.invalid(
                        "'%s' has no effect while '%s' is %s. Set that to SASL_SSL, or %s.",
                        option.key(),
                        PROTOCOL.key(),
                        protocol,
                        option.equals(CA)
                                ? "to SSL for TLS with no user"
                                : "to SASL for a server without TLS");
            }
        }
        return new Security(
                tls
                        ? Optional.of(Tls.trusting(CA.readBy(Secrets::certificates).find(options)))
                        : Optional.empty(),
                login
                        ? Optional.of(
                                new UserMessages.Login(USERNAME.get(options), password(options)))
                        : Optional.empty());
    }

    private static String password(Map<String, String> options) {
        if (options.containsKey(PASSWORD.key()) == options.containsKey(PASSWORD_FILE.key())) {
            throw FlussLiteException.invalid(
                    "Set either '%s' or '%s'.", PASSWORD.key(), PASSWORD_FILE.key());
        }
        return PASSWORD_FILE
                .readBy(Secrets::readFile)
                .find(options)
                .orElseGet(() -> requireNonNull(options.get(PASSWORD.key())));
    }
}
