package io.flusslite.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.UserMessages;
import io.flusslite.server.access.Principal;
import io.flusslite.server.gate.Logins;
import java.net.InetAddress;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A request.
 *
 * @param headers by name, in any case
 * @param arguments those of the query, and the one in the route's path
 * @param caller anonymous until the router has looked at the login
 */
record Call(
        String method,
        String path,
        Map<String, String> headers,
        Map<String, String> arguments,
        InetAddress from,
        Principal caller) {
    Call by(Principal known) {
        return new Call(method, path, headers, arguments, from, known);
    }

    /** The user and password of Basic authentication. */
    Optional<UserMessages.Login> login() {
        Matcher basic =
                Pattern.compile("(?i)Basic +([a-z0-9+/]+)=*")
                        .matcher(header("Authorization").orElse(""));
        if (!basic.matches() || basic.group(1).length() % 4 == 1) {
            return Optional.empty();
        }
        String[] parts =
                new String(Base64.getDecoder().decode(basic.group(1)), UTF_8).split(":", 2);
        // The nodes' own login is for the other port.
        return parts.length == 2 && !parts[0].equals(Logins.NODE)
                ? Optional.of(new UserMessages.Login(parts[0], parts[1]))
                : Optional.empty();
    }

    @Override
    public String toString() {
        return method + " " + path;
    }

    Optional<String> header(String name) {
        return Optional.ofNullable(headers.get(name));
    }

    Call with(String name, String value) {
        Map<String, String> more = new HashMap<>(arguments);
        more.put(name, value);
        return new Call(method, path, headers, more, from, caller);
    }

    String text(String name) {
        String value = arguments.get(name);
        if (value == null) {
            throw FlussLiteException.invalid("Add '%s' to the query.", name);
        }
        return value;
    }

    /** Empty if the argument is not given. */
    OptionalLong number(String name, long min, long max) {
        String text = arguments.get(name);
        if (text == null) {
            return OptionalLong.empty();
        }
        if (!text.matches("\\d{1,18}")
                || Long.parseLong(text) < min
                || Long.parseLong(text) > max) {
            throw FlussLiteException.invalid(
                    "'%s' must be a whole number from %d to %d, not '%.40s'.",
                    name, min, max, text);
        }
        return OptionalLong.of(Long.parseLong(text));
    }
}
