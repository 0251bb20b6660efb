package io.flusslite.client;

import io.flusslite.common.config.Parsers;
import io.flusslite.common.config.Secrets;
import io.flusslite.common.error.FlussLiteException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The flags by which every command logs in, as they were typed. None takes a password, since other
 * users of a machine can read a process's arguments.
 */
public record LoginFlags(
        @Nullable String user, @Nullable String passwordFile, boolean tls, @Nullable String ca) {
    public static final String USER_HELP = "Log in as this user. Default: $FLUSS_LITE_USER";
    public static final String PASSWORD_FILE_HELP =
            "A file with that user's password. Default: $FLUSS_LITE_PASSWORD_FILE or $FLUSS_LITE_PASSWORD, or else it asks.";
    public static final String TLS_HELP =
            "Use TLS, and trust the JVM's authorities. Default: $FLUSS_LITE_TLS";
    public static final String CA_HELP =
            "Use TLS, and trust the authorities in this PEM file. Default: $FLUSS_LITE_CA";

    public static final LoginFlags NONE = new LoginFlags(null, null, /* tls= */ false, null);

    /** A value, and the flag or variable that it came from. */
    private record Given(String source, String text) {
        <T> T read(Function<String, T> parser) {
            try {
                return parser.apply(text);
            } catch (IllegalArgumentException e) {
                throw FlussLiteException.invalid(
                        "%s cannot be '%.200s': %s.", source, text, e.getMessage());
            }
        }
    }

    /**
     * The {@link SecurityOptions}. A flag overrides its variable, and an empty variable is not set.
     */
    public Map<String, String> options(Map<String, String> environment, PasswordPrompt prompt) {
        Map<String, String> options = new HashMap<>();
        Optional<Given> authorities = flag("--ca", ca).or(() -> variable(environment, "CA"));
        authorities.ifPresent(
                file -> {
                    file.read(Secrets::certificates);
                    options.put(SecurityOptions.CA.key(), file.text());
                });
        boolean secure =
                tls
                        || authorities.isPresent()
                        || variable(environment, "TLS")
                                .map(on -> on.read(Parsers::bool))
                                .orElse(false);

        Optional<String> usualUser = variable(environment, "USER").map(Given::text);
        Optional<String> name = Optional.ofNullable(user).or(() -> usualUser);
        if (name.isPresent()) {
            if (name.get().isBlank()) {
                throw FlussLiteException.invalid("--user needs a name.");
            }
            // The environment's password is that of the environment's user.
            boolean isAnother = usualUser.isPresent() && !usualUser.equals(name);
            options.put(SecurityOptions.USERNAME.key(), name.get());
            options.put(
                    SecurityOptions.PASSWORD.key(),
                    password(name.get(), isAnother ? Map.of() : environment, prompt));
            options.put(SecurityOptions.PROTOCOL.key(), secure ? "SASL_SSL" : "SASL");
        } else if (passwordFile != null) {
            throw FlussLiteException.invalid("--password-file needs --user, or FLUSS_LITE_USER.");
        } else if (secure) {
            options.put(SecurityOptions.PROTOCOL.key(), "SSL");
        }
        return options;
    }

    /** Reads a password from the file that a flag names. */
    public static String readPassword(String flag, String file) {
        return new Given(flag, file).read(Secrets::readFile);
    }

    private String password(String name, Map<String, String> environment, PasswordPrompt prompt) {
        if (passwordFile != null) {
            return readPassword("--password-file", passwordFile);
        }
        Optional<Given> file = variable(environment, "PASSWORD_FILE");
        Optional<Given> text = variable(environment, "PASSWORD");
        if (file.isPresent() && text.isPresent()) {
            throw FlussLiteException.invalid(
                    "Set only one of FLUSS_LITE_PASSWORD_FILE and FLUSS_LITE_PASSWORD.");
        }
        return file.map(path -> path.read(Secrets::readFile))
                .or(() -> text.map(Given::text))
                .or(() -> prompt.ask("Password for " + name))
                .orElseThrow(
                        () ->
                                FlussLiteException.invalid(
                                        "There is no password for %s. Add --password-file, or type it on a terminal.",
                                        name));
    }

    private static Optional<Given> flag(String name, @Nullable String value) {
        return Optional.ofNullable(value).map(text -> new Given(name, text));
    }

    private static Optional<Given> variable(Map<String, String> environment, String suffix) {
        String name = "FLUSS_LITE_" + suffix;
        return flag(name, environment.get(name)).filter(given -> !given.text().isEmpty());
    }
}
