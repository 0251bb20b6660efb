package io.flusslite.client.transport;

import io.flusslite.common.protocol.Wire;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Where a server listens. The host is resolved anew for each connection. */
public record ServerAddress(String host, int port) {
    private static final Pattern FORM =
            Pattern.compile("(?:([\\w.-]+)|\\[([\\w:.%]+)])(?::(\\d{1,5}))?");
    private static final int MAX_PORT = 65_535;

    /** Reads addresses separated by commas or semicolons, as an option's parser. */
    public static List<ServerAddress> parseAll(String text) {
        return Stream.of(text.split("[,;]", -1)).map(part -> parse(part.strip())).toList();
    }

    /** Reads one address that a node has advertised. */
    static Optional<ServerAddress> tryParse(String text) {
        try {
            return Optional.of(parse(text));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    private static ServerAddress parse(String text) {
        Matcher form = FORM.matcher(text);
        if (!form.matches()) {
            throw new IllegalArgumentException(
                    "expected HOST:PORT, such as localhost:9123 or [::1]:9123, or several of them"
                            + " separated by commas");
        }
        int port = form.group(3) == null ? Wire.DEFAULT_PORT : Integer.parseInt(form.group(3));
        if (port < 1 || port > MAX_PORT) {
            throw new IllegalArgumentException("expected a port from 1 to " + MAX_PORT);
        }
        return new ServerAddress(form.group(1) == null ? form.group(2) : form.group(1), port);
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
