package io.flusslite.server.node;

import io.flusslite.common.config.Option;
import io.flusslite.common.config.Parsers;
import io.flusslite.common.config.Secrets;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.server.access.PasswordHash;
import io.flusslite.server.metastore.Access;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The options by which a node gets into its cluster's ZooKeeper. */
final class ZooKeeperSecurity {
    private static final Logger LOG = LoggerFactory.getLogger(ZooKeeperSecurity.class);

    /** No name is looked up, so any other counts as another machine. */
    private static final Pattern LOOPBACK =
            Pattern.compile("(localhost|127(\\.\\d{1,3}){3}|\\[::1]):\\d+");

    private static final Option<String> USERNAME =
            Option.of(
                    "zookeeper.username",
                    ZooKeeperSecurity::user,
                    "fluss-lite",
                    "The user that the nodes are to ZooKeeper.");
    private static final Option<String> PASSWORD_FILE =
            Option.withoutDefault(
                    "zookeeper.password-file",
                    Parsers::text,
                    "A file with that user's password, the same on every node. Setting it locks the metadata against everyone else.");
    private static final Option<String> CA =
            Option.withoutDefault(
                    "zookeeper.tls.ca",
                    Parsers::text,
                    "A PEM file with the authorities of ZooKeeper's certificates. Setting it turns TLS to ZooKeeper on.");

    static final List<Option<?>> OPTIONS = List.of(USERNAME, PASSWORD_FILE, CA);

    private ZooKeeperSecurity() {}

    /** Throws if the options are unsafe, or would have no effect. */
    static void validate(Map<String, String> options) {
        requireBeside(USERNAME, PASSWORD_FILE, options);
        requireBeside(PASSWORD_FILE, ServerOptions.ZOOKEEPER_ADDRESS, options);
        requireBeside(CA, ServerOptions.ZOOKEEPER_ADDRESS, options);
        if (leavesUsersOpen(options) && isBeyondLoopback(options)) {
            throw FlussLiteException.invalid(
                    "Authentication is on, but whoever can reach ZooKeeper could read the password hashes and make themselves an admin. Set %s (see docs/security.md).",
                    PASSWORD_FILE.key());
        }
    }

    /** Reads the files, and warns of what stays exposed. */
    static Access access(Map<String, String> options) {
        List<String> passwords =
                PASSWORD_FILE.readBy(ZooKeeperSecurity::passwords).find(options).orElse(List.of());
        Optional<Path> authority = CA.readBy(ZooKeeperSecurity::authority).find(options);
        if (leavesUsersOpen(options)) {
            LOG.warn(
                    "Authentication is on, but ZooKeeper has no password: every user of this machine can read the password hashes and the nodes' secret, and make themselves an admin. Set {}.",
                    PASSWORD_FILE.key());
        } else if (!passwords.isEmpty() && authority.isEmpty() && isBeyondLoopback(options)) {
            LOG.warn(
                    "ZooKeeper is beyond loopback and reached without TLS, so its password and the nodes' secret cross the network as they are. Set {}.",
                    CA.key());
        }
        return new Access(USERNAME.get(options), passwords, !passwords.isEmpty(), authority);
    }

    private static boolean leavesUsersOpen(Map<String, String> options) {
        return options.containsKey(ServerSecurity.ADMIN_PASSWORD_FILE.key())
                && !options.containsKey(PASSWORD_FILE.key());
    }

    private static boolean isBeyondLoopback(Map<String, String> options) {
        return ServerOptions.ZOOKEEPER_ADDRESS.find(options).stream()
                .flatMap(ensemble -> Stream.of(ensemble.split(",", -1)))
                .anyMatch(member -> !LOOPBACK.matcher(member).matches());
    }

    private static void requireBeside(
            Option<?> option, Option<?> needed, Map<String, String> options) {
        if (options.containsKey(option.key()) && !options.containsKey(needed.key())) {
            throw FlussLiteException.invalid(
                    "%s has no effect without %s. Set both, or neither.",
                    option.key(), needed.key());
        }
    }

    private static String user(String text) {
        if (!text.matches("[\\w.-]{1,64}")) {
            throw new IllegalArgumentException(
                    "expected 1 to 64 letters, digits, dots, dashes and underscores");
        }
        return text;
    }

    private static List<String> passwords(String path) {
        List<String> lines = Secrets.readFile(path).lines().toList();
        if (lines.size() > 2) {
            throw new IllegalArgumentException(
                    "expected one line with the password, or two while it is being changed");
        }
        return lines.stream().map(PasswordHash::requireAcceptable).toList();
    }

    private static Path authority(String path) {
        if (path.startsWith("-----")) {
            throw new IllegalArgumentException("expected the path of a file, not its text");
        }
        Secrets.certificates(path);
        return Path.of(path).toAbsolutePath();
    }
}
