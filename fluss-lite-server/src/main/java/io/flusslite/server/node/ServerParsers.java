package io.flusslite.server.node;

import io.flusslite.common.config.Parsers;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the values that only a server has. Each failure says what is expected. */
final class ServerParsers {
    private static final Pattern LISTENER =
            Pattern.compile("(?:\\w+://)?(\\[[0-9a-fA-F:.]+]|[\\w.-]+):(\\d{1,5})");
    private static final int MAX_ROOT_CHARACTERS = 200;
    private static final Duration MAX_SESSION_TIMEOUT = Duration.ofHours(1);

    private ServerParsers() {}

    /** It is not looked up here: the name may be known only to others. */
    static String address(String text) {
        Matcher parts = LISTENER.matcher(text.strip());
        if (!parts.matches()
                || Integer.parseInt(parts.group(2)) > 0xFFFF
                || Integer.parseInt(parts.group(2)) == 0) {
            throw new IllegalArgumentException("expected host:port, with a port from 1 to 65535");
        }
        return parts.group(1) + ":" + parts.group(2);
    }

    static List<String> hostNames(String text) {
        List<String> names = Parsers.names(text);
        if (!names.stream().allMatch(name -> name.matches("[\\w.-]+"))) {
            throw new IllegalArgumentException(
                    "expected host names separated by commas, with no scheme, port or wildcard");
        }
        return names;
    }

    static String ensemble(String text) {
        if (text.contains("/")) {
            throw new IllegalArgumentException(
                    "expected host:port,... with no path; that goes in zookeeper.path.root");
        }
        return Stream.of(text.split(",", -1))
                .map(ServerParsers::address)
                .collect(Collectors.joining(","));
    }

    static String znode(String text) {
        if (!text.matches("(/[\\w-][\\w.-]*)+") || text.matches("/zookeeper(/.*)?")) {
            throw new IllegalArgumentException(
                    "expected a path such as /fluss-lite, outside /zookeeper");
        }
        // It is in each of a transaction's up to 1,000 steps, and ZooKeeper takes 1 MB for them
        // all.
        if (text.length() > MAX_ROOT_CHARACTERS) {
            throw new IllegalArgumentException(
                    "expected at most " + MAX_ROOT_CHARACTERS + " characters");
        }
        return text;
    }

    static Duration sessionTimeout(String text) {
        Duration timeout = Parsers.durationOfAtLeast(Duration.ofSeconds(1)).apply(text);
        if (timeout.compareTo(MAX_SESSION_TIMEOUT) > 0) {
            throw new IllegalArgumentException("expected at most 1h");
        }
        return timeout;
    }

    static Path folder(String text) {
        if (text.contains("://")) {
            throw new IllegalArgumentException("expected the path of a local folder");
        }
        return Path.of(Parsers.text(text)).toAbsolutePath().normalize();
    }

    static InetSocketAddress listener(String text) {
        Matcher parts = LISTENER.matcher(text);
        if (!parts.matches() || Integer.parseInt(parts.group(2)) > 0xFFFF) {
            throw new IllegalArgumentException(
                    "expected one host:port, with a port from 0 to 65535");
        }
        InetSocketAddress address =
                new InetSocketAddress(parts.group(1), Integer.parseInt(parts.group(2)));
        if (address.isUnresolved()) {
            throw new IllegalArgumentException("the host is unknown");
        }
        return address;
    }
}
